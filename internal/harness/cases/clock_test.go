package cases

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// times gives the day of the month of the object's creation, and of each of its writes.
func times(t *testing.T, step Step) (days []int) {
	_, request := step.Arrival(t.Context())
	if created := request.Object.GetCreationTimestamp(); !created.IsZero() {
		days = append(days, created.UTC().Day())
	}
	for _, entry := range request.Object.GetManagedFields() {
		days = append(days, entry.Time.UTC().Day())
	}
	return days
}

func TestRequestsArriveWithTheServersTimes(t *testing.T) {
	c := parse(t, `
- name: a life
  workloads: [Deployment]
  now: 2027-03-01T00:00:00Z
  steps:
  - {name: backdated, set: {metadata.creationTimestamp: "2027-02-09T00:00:00Z"}, expect: deny, violations: [{validation: v}]}
  - {name: created, expect: allow}
  - {name: updated, now: "2027-03-03T01:00:00+02:00", expect: allow}
  - {name: scaled, subresource: scale, expect: allow}
  - {name: forged, set: {metadata.managedFields: [{time: "2027-02-07T00:00:00Z"}]}, expect: allow}`)[0]
	var got [][]int
	for _, step := range c.Steps {
		got = append(got, times(t, step))
	}
	assert.Equal(t, [][]int{{1, 1}, {1, 1}, {1, 2}, nil, {1, 7}}, got)
	assert.Equal(t, "it sets the clock", c.Offline)
	assert.Empty(t, c.Steps[1].Request.Object.GetManagedFields(), "gator and real servers get the request as it was written")
}

func TestOnlyValuesWithExceptionsGetTheTrueClock(t *testing.T) {
	list := parse(t, `
- {name: as written, expect: allow}
- {name: timed, values: {exceptions: {e: {until: 2001-01-01}}}, expect: allow}`)
	assert.Empty(t, times(t, list[0].Steps[0]))
	_, request := list[1].Steps[0].Arrival(t.Context())
	assert.WithinDuration(t, time.Now(), request.Object.GetCreationTimestamp().Time, time.Hour)
	assert.Empty(t, list[1].Offline)
}

func TestBadClocksAndNamespaces(t *testing.T) {
	const good = "- {name: a, expect: allow}\n"
	for text, want := range map[string]string{
		"- {name: a, now: 2027-03-01, expect: allow}":                                                 `10:18: now cannot be "2027-03-01"; write a time`,
		"- {name: a, now: 2999-03-01T00:00:00Z, expect: allow}":                                       "from 1678 to 2261",
		good + "namespaces: {a: {gold: yes}}":                                                         "11:24: a label's value is text; quote it",
		good + "namespaces: {a: {'a b': c}}":                                                          "11:18: this cannot be a label",
		good + "namespaces: [a]":                                                                      "namespaces must be a mapping",
		good + "namespaces: {a: {}}\nsetup: [{apiVersion: v1, kind: Namespace, metadata: {name: a}}]": `the namespace "a" is in setup too`,
	} {
		_, err := Parse("cases.yaml", []byte(head+text))
		require.ErrorContains(t, err, want, text)
		assert.Equal(t, 1, strings.Count(err.Error(), "cases.yaml"), err)
	}
}

func TestNamespacesHaveTheirLabels(t *testing.T) {
	suite, err := Parse("cases.yaml", []byte(head+"- {name: a, expect: allow}\nnamespaces: {a: {example.com/tier: gold}}"))
	require.NoError(t, err)
	assertYAML(t, `[{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {example.com/tier: gold}}}]`, suite.Setup)
	assert.Empty(t, suite.Namespace("b").GetLabels())
}
