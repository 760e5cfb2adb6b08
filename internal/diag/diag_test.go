package diag

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestListIsSortedAndWithoutRepeats(t *testing.T) {
	var list List
	require.NoError(t, list.Err())

	list.Add(Pos{"b.yaml", 2, 1}, "second", "")
	list.Merge(fmt.Errorf("wrapped: %w", List{{Pos{"a.yaml", 10, 3}, "first", "mend it"}}))
	list.Merge(Error{Pos{"b.yaml", 2, 1}, "second", ""})
	list.Merge(Error{Pos{"b.yaml", 7, 0}, "third", ""})
	list.Merge(errors.New("nowhere"))
	list.Merge(nil)
	require.EqualError(t, list.Err(), "nowhere\na.yaml:10:3: first; mend it\nb.yaml:2:1: second\nb.yaml:7: third")
}

func TestSuggest(t *testing.T) {
	choices := []string{"tiers", "rules", "tenants"}
	require.Equal(t, `did you mean "tenants"?`, Suggest("Tenant", choices))
	require.Equal(t, "use one of rules, tenants, tiers", Suggest("policies", choices))
	require.Empty(t, Suggest("policies", nil))
}
