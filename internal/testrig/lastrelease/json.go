package lastrelease

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// Lost lists what a reader of the earlier JSON document would miss in the later one, as `.path[].to.field = value`.
// The later one may add fields and items. The fields that are named as loose need only keep their type.
func Lost(t testing.TB, earlier, later string, loose ...string) []string {
	t.Helper()
	leaves := func(text string) map[string]bool {
		var document any
		require.NoError(t, json.Unmarshal([]byte(text), &document), text)
		found := map[string]bool{}
		collect(found, "", "", document, loose)
		return found
	}
	kept := leaves(later)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(leaves(earlier))), func(leaf string) bool { return kept[leaf] })
}

func collect(found map[string]bool, path, field string, value any, loose []string) {
	found[fmt.Sprintf("%s is %T", path, value)] = true
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			collect(found, path+"."+key, key, member, loose)
		}
	case []any:
		for _, item := range value {
			collect(found, path+"[]", field, item, loose)
		}
	default:
		if !slices.Contains(loose, field) {
			found[fmt.Sprintf("%s = %v", path, value)] = true
		}
	}
}
