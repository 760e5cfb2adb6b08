package doctor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/feature"
	"github.com/lockstep/lockstep/internal/harness/probe"
	"github.com/lockstep/lockstep/internal/render"
)

func withSpec(t *testing.T, spec string) *unstructured.Unstructured {
	t.Helper()
	var fields map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(spec), &fields))
	return &unstructured.Unstructured{Object: map[string]any{"spec": fields}}
}

func TestDifference(t *testing.T) {
	for _, test := range []struct{ rendered, installed, want string }{
		{`{a: 1}`, `{a: 1, failurePolicy: Fail, matchResources: {matchPolicy: Equivalent, objectSelector: {}}}`, ""},
		{`{a: 1}`, `{a: 1, failurePolicy: Ignore}`, `spec.failurePolicy is "Ignore", not unset`},
		{`{a: 1}`, `{a: 1, matchResources: {objectSelector: {matchLabels: {a: b}}}}`, `spec.matchResources is {"objectSelector":{"matchLabels":{"a":"b"}}}, not unset`},
		{`{selector: {}}`, `{selector: {matchLabels: {scope: "*"}}}`, `spec.selector.matchLabels is {"scope":"*"}, not unset`},
		{`{variables: [{name: max, expression: "2"}]}`, `{variables: [{name: max, expression: "4"}]}`, `spec.variables[max].expression is "4", not "2"`},
		{`{namespaces: [a, b]}`, `{namespaces: [a]}`, `spec.namespaces is ["a"], not ["a","b"]`},
		{`{parameters: {to: []}}`, `{parameters: {}}`, `spec.parameters.to is unset, not []`},
		{`{rego: ` + strings.Repeat("a", 99) + `}`, `{rego: b}`, "spec.rego differs"},
	} {
		assert.Equal(t, test.want, difference(withSpec(t, test.rendered), withSpec(t, test.installed)))
	}
}

func TestFindRelease(t *testing.T) {
	find := func(installed ...string) (string, error) {
		var l listing
		for _, name := range installed {
			release, rule, _ := strings.Cut(name, ".")
			o := &unstructured.Unstructured{}
			o.SetName(release + "." + rule)
			o.SetLabels(map[string]string{releaseLabel: "argo-app", "lockstep/rule": rule})
			l.objects = append(l.objects, o)
		}
		return findRelease(map[string]*listing{"cel": &l}, []rule{{Rule: render.Rule{Name: "a"}}, {Rule: render.Rule{Name: "b"}}})
	}
	for want, installed := range map[string][]string{
		"guard":    {"guard.a", "guard.b", "lockstep.a", "lockstep.a"},
		"lockstep": {"guard.a", "lockstep.a"},
		"only":     {"only.b", "other.c"},
	} {
		got, err := find(installed...)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := find("one.a", "two.b")
	assert.EqualError(t, err, "the releases one, two all have these rules; choose one with --release")
}

func TestOnlyEvidenceMakesARuleEnforced(t *testing.T) {
	cel := []string{"cel"}
	for name, test := range map[string]struct {
		findings findings
		source   probe.Source
		answered bool
		want     bool
	}{
		"proved":                         {findings{RuleReport: RuleReport{Proved: true, Engines: cel}, sound: cel}, probe.Discovery, true, true},
		"proved, but different":          {findings{RuleReport: RuleReport{Proved: true, Engines: cel}}, probe.Metrics, true, false},
		"proved, unreadable":             {findings{RuleReport: RuleReport{Proved: true}, hidden: true}, probe.Discovery, true, true},
		"unproved, unreadable":           {findings{hidden: true}, probe.Metrics, true, false},
		"unproved, the plugin is on":     {findings{sound: cel}, probe.Metrics, false, true},
		"unproved, another rule is":      {findings{sound: cel}, probe.Discovery, true, true},
		"unproved, the API only served":  {findings{sound: cel}, probe.Discovery, false, false},
		"a canary failed":                {findings{sound: cel, broken: true}, probe.Metrics, true, false},
		"nothing to match":               {findings{idle: true}, probe.Metrics, false, true},
		"nothing to match, but is there": {findings{RuleReport: RuleReport{Engines: cel}, idle: true}, probe.Metrics, false, false},
	} {
		e := &exam{
			features: &probe.Report{Answers: []probe.Answer{{Name: feature.AdmissionPolicy, Supported: ptr.To(true), Source: test.source}}},
			answered: map[string]bool{"cel": test.answered},
		}
		assert.Equal(t, test.want, e.conclude(&test.findings).Enforced, name)
	}
}

func TestText(t *testing.T) {
	report := Report{
		Version: "v1.30.4-eks-a737599", Engine: "cel", Release: "guard",
		Evidence: map[string]probe.Answer{"keda": {Supported: ptr.To(true), Source: probe.Discovery}},
		Rules: []RuleReport{
			{Rule: "a", Policy: "p", Enforced: true, Checked: []string{"installed"}},
			{Rule: "b", Policy: "p", Gaps: []string{"one\nline\x1b[2J"}},
		},
		Gaps: []string{"left over", "no quota"}, Faults: []string{"no quota"},
	}
	var out strings.Builder
	require.NoError(t, report.WriteText(&out))
	assert.Regexp(t, `(?m)^keda +yes +discovery$`, out.String())
	assert.Regexp(t, `(?m)^kueue +unknown$`, out.String())
	assert.Contains(t, out.String(), `
a (p): enforced, not proved
  ok   installed

b (p): NOT ENFORCED
  gap  one line [2J

release guard:
  gap  left over

1 of 2 rules enforced in release guard
FAILED: no quota
`)
	assert.False(t, report.AllEnforced())
	report.Rules = report.Rules[:1]
	assert.False(t, report.AllEnforced(), "a fault alone fails")
	report.Faults = nil
	assert.True(t, report.AllEnforced())
}
