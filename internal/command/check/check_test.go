package check

import (
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/build"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

var shippedCharts = sync.OnceValues(func() (map[string][]byte, error) {
	set, err := generator.Load()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, policy := range set.Policies() {
		names = append(names, policy.Name)
	}
	return set.ChartsFor(names, false)
})

func newChecker(t testing.TB, valuesYAML string) *Checker {
	t.Helper()
	v, err := values.Parse("values.yaml", []byte(valuesYAML))
	require.NoError(t, err)
	charts, err := shippedCharts()
	require.NoError(t, err)
	bundle, err := render.Render(charts, v, render.Options{Engine: "cel", Offenders: true})
	require.NoError(t, err)
	again := func(o render.Options) (*render.Bundle, error) { return render.Render(charts, v, o) }
	checker, err := New(t.Context(), bundle, Options{Engine: "cel", Namespace: "default", Render: again})
	require.NoError(t, err)
	return checker
}

func example(t testing.TB) string {
	data, err := os.ReadFile(exampleValues)
	require.NoError(t, err)
	return string(data)
}

func results(t testing.TB, checker *Checker, input string) []Result {
	t.Helper()
	var all []Result
	units := []*build.Unit{{Namespace: "default", Source: manifest.Files([]string{"-"}, strings.NewReader(input))}}
	require.NoError(t, checker.Run(t.Context(), units, func(r Result) error {
		all = append(all, r)
		return nil
	}))
	return all
}

func benchPods(n int) string {
	var input strings.Builder
	for i := range n {
		input.WriteString("---\n" + benchPod(i))
	}
	return input.String()
}

func TestResultsKeepTheInputsOrder(t *testing.T) {
	checker := newChecker(t, example(t))
	all := results(t, checker, benchPods(1000))
	require.Len(t, all, 1000)
	lines := 1 + strings.Count(benchPod(0), "\n")
	for i, r := range all {
		require.Equal(t, 2+i*lines, r.Subject.Line)
		require.Equal(t, i%100 == 99, len(r.Violations) == 1, "Pod %d", i)
	}
}

// BenchmarkRun is for profiles; BenchmarkProcess gives the figures.
func BenchmarkRun(b *testing.B) {
	input := benchPods(1000)
	for name, valuesYAML := range map[string]string{"Limits": limitsValues, "Example": example(b)} {
		b.Run(name, func(b *testing.B) {
			checker := newChecker(b, valuesYAML)
			for b.Loop() {
				results(b, checker, input)
			}
		})
	}
}
