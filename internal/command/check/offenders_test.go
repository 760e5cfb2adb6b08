package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestEachOffenderIsAtItsLine wants a finding on each line that ends in #, and on no other.
func TestEachOffenderIsAtItsLine(t *testing.T) {
	checker := newChecker(t, `rules:
  bounds: {policy: worker-bounds, help: ask us, params: {limits: {max: {memory: 1Gi, cpu: 1}}}}
  pool: {policy: worker-placement, params: {label: pool, value: games}}
  claims: {policy: single-writer-claims}
`)
	const input = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  volumeClaimTemplates:
    - metadata: {name: good}
      spec: {accessModes: [ReadWriteOncePod]}
    - metadata: {name: shared}
      spec:
        accessModes: [ReadWriteMany] #
  template:
    spec:
      nodeSelector:
        pool: other #
      tolerations:
        - {key: node.kubernetes.io/unreachable, operator: Exists}
        - {key: gpu, value: a, effect: NoSchedule} #
        - {key: gpu, value: a, effect: NoExecute} #
        - {operator: Exists} #
      initContainers:
        - name: setup
          resources:
            limits: #
              cpu: 1
      containers:
        - name: db
          resources:
            limits:
              cpu: 2 #
              memory: 2Gi #
`
	var want, got []int
	for i, line := range strings.Split(input, "\n") {
		if strings.HasSuffix(line, "#") {
			want = append(want, i+1)
		}
	}
	r := results(t, checker, input)[0]
	for _, v := range r.Violations {
		got = append(got, r.Subject.At(v).Line)
		assert.Equal(t, v.Rule == "bounds", strings.HasSuffix(v.Message, "; ask us"), v.Message)
	}
	assert.ElementsMatch(t, want, got, "%+v", r.Violations)
}

func TestOffendersPastTheServersMessageLimit(t *testing.T) {
	var containers strings.Builder
	for i := range 120 {
		fmt.Fprintf(&containers, "  - {name: c%d, resources: {limits: {cpu: 1, memory: 9Gi}}}\n", i)
	}
	r := results(t, newChecker(t, limitsValues), "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n"+containers.String())[0]
	require.Len(t, r.Violations, 120)
	assert.Equal(t, 125, r.Violations[119].Pos.Line)
}

func TestAnObjectsTextCannotBreakAFinding(t *testing.T) {
	checker := newChecker(t, "rules: {pool: {policy: worker-placement, params: {label: pool, value: games}}}")
	r := results(t, checker, `{apiVersion: v1, kind: Pod, metadata: {name: p},
  spec: {nodeSelector: {pool: games}, tolerations: [{key: "a\x1eb\x1fc", operator: Exists}], containers: [{name: a}]}}`)[0]
	require.Len(t, r.Violations, 1)
	assert.Contains(t, r.Violations[0].Message, "a\x1eb\x1fc")
}
