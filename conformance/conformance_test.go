package conformance_test

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/conformance"
)

func failures(t *testing.T, charts map[string][]byte, suite conformance.Suite) []conformance.Result {
	t.Helper()
	results, err := conformance.Run(t.Context(), charts, suite)
	require.NoError(t, err)
	require.NotEmpty(t, results)
	return slices.DeleteFunc(results, func(r conformance.Result) bool { return r.Failure == "" })
}

func TestShippedPolicies(t *testing.T) {
	p := shipped(t)
	for _, suite := range p.suites {
		t.Run(suite.Policy, func(t *testing.T) {
			t.Parallel()
			for _, failure := range failures(t, p.charts, suite) {
				t.Errorf("%s: %s\n%s", failure.Position, failure.Request, failure.Failure)
			}
		})
	}
}

// probe loads the policy in testdata, which refuses a ConfigMap that has the key "forbidden".
func probe(t *testing.T) (map[string][]byte, conformance.Suite) {
	t.Helper()
	p, err := loadProbe()
	require.NoError(t, err)
	return p.charts, p.suites[0]
}

// tamper replaces text in one chart: "lockstep/" has the CEL, and "lockstep-templates/" the Rego.
func tamper(t *testing.T, charts map[string][]byte, chart, from, to string) map[string][]byte {
	t.Helper()
	changed := maps.Clone(charts)
	for name, content := range charts {
		if strings.HasPrefix(name, chart) {
			changed[name] = bytes.ReplaceAll(content, []byte(from), []byte(to))
		}
	}
	require.False(t, maps.EqualFunc(charts, changed, bytes.Equal), "%s has no %q", chart, from)
	return changed
}

func TestTheHarnessNoticesABrokenPolicy(t *testing.T) {
	charts, suite := probe(t)
	require.Empty(t, failures(t, charts, suite))
	for name, tc := range map[string]struct{ chart, from, to, cel, rego, failure string }{
		"both admit everything":       {"lockstep", "forbidden", "unheard", "allow", "allow", "both:     allow"},
		"only CEL admits everything":  {"lockstep/", "forbidden", "unheard", "allow", "deny", "the engines disagree"},
		"only Rego admits everything": {"lockstep-templates/", "forbidden", "unheard", "deny", "allow", "the engines disagree"},
		"both have the wrong message": {"lockstep", "drop the key", "keep the key", "deny", "deny", "keys: keep the key"},
		"the messages differ":         {"lockstep-templates/", "drop the key", "keep the key", "deny", "deny", "the engines disagree"},
		"another validation fires":    {"lockstep", "bad-key", "other-key", "deny", "deny", "other-key (deny)"},
	} {
		t.Run(name, func(t *testing.T) {
			failed := failures(t, tamper(t, charts, tc.chart, tc.from, tc.to), suite)
			require.NotEmpty(t, failed)
			assert.Equal(t, []string{"refused", "deny", tc.cel, tc.rego}, []string{failed[0].Case, failed[0].Expected, failed[0].CEL, failed[0].Rego})
			assert.Contains(t, failed[0].Failure, tc.failure)
		})
	}

	t.Run("messages differ where the case states none", func(t *testing.T) {
		failed := failures(t, tamper(t, charts, "lockstep/", "drop the key", "keep the key"), suite)
		assert.Equal(t, "an update", failed[len(failed)-1].Case)
	})
}

func TestBadSuites(t *testing.T) {
	charts, suite := probe(t)
	for change, want := range map[[2]string]string{
		{"action: deny", "action: block"}:    "cases.yaml:5:7: ",
		{"policy: probe", "policy: another"}: `cases.yaml:2:3: no rule in the values uses the policy probe, only ["another"]`,
	} {
		bad := suite
		bad.YAML = bytes.Replace(suite.YAML, []byte(change[0]), []byte(change[1]), 1)
		_, err := conformance.Run(t.Context(), charts, bad)
		assert.ErrorContains(t, err, want)
	}
}
