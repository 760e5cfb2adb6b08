package proof

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

// release has today's templates, with the Constraints that today's chart and the last one make of the same values.
type release struct {
	set       *generator.Set
	templates []*unstructured.Unstructured
	// These are by policy.
	today, last map[string]*unstructured.Unstructured
}

func renderRego(t *testing.T, set *generator.Set, files ...string) []*unstructured.Unstructured {
	charts, err := set.Charts()
	require.NoError(t, err)
	var layers []*values.File
	for _, name := range files {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		layer, err := values.Parse(name, data)
		require.NoError(t, err)
		layers = append(layers, layer)
	}
	v, err := values.Merge(layers...)
	require.NoError(t, err)
	bundle, err := render.Render(charts, v, render.Options{Engine: "rego"})
	require.NoError(t, err)
	return bundle.Unstructured()
}

func loadRelease(t *testing.T) *release {
	set, err := generator.Load()
	require.NoError(t, err)
	r := &release{set: set, today: map[string]*unstructured.Unstructured{}, last: map[string]*unstructured.Unstructured{}}
	for _, object := range renderRego(t, set, "testdata/released/values.yaml", "testdata/released/former.yaml") {
		if object.GetKind() == "ConstraintTemplate" {
			r.templates = append(r.templates, object)
		} else if object.GroupVersionKind().Group == chartmeta.ConstraintGroup && !strings.HasSuffix(object.GetName(), ".no-namespace") {
			r.today[object.GetLabels()[chartmeta.PolicyLabel]] = object
		}
	}
	documents, err := manifest.ReadAll(t.Context(), []string{"testdata/released/constraints.yaml"}, nil)
	require.NoError(t, err)
	for _, document := range documents {
		r.last[document.Object.GetLabels()[chartmeta.PolicyLabel]] = document.Object
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(r.today)), slices.Collect(maps.Keys(r.last)))
	return r
}

// requests gives those of a policy's cases, for one workload kind each, in a namespace that the Constraints match.
func (r *release) requests(t *testing.T, policy string) []engine.Request {
	policies := r.set.Policies()
	data, err := fs.ReadFile(policies[slices.IndexFunc(policies, func(p generator.Policy) bool { return p.Name == policy })].Folder, "cases.yaml")
	require.NoError(t, err)
	suite, err := cases.Parse(policy+"/cases.yaml", data)
	require.NoError(t, err)
	var requests []engine.Request
	for _, c := range suite.Cases {
		for _, step := range c.Steps {
			if c.Variant < 2 && c.Namespace != "" {
				step.Request.Namespace = "team-a"
				requests = append(requests, step.Request)
			}
		}
	}
	return requests
}

// judge gives the verdicts of one Constraint.
func (r *release) judge(t *testing.T, rego *engine.Rego, constraint *unstructured.Unstructured, requests ...engine.Request) [][]engine.Violation {
	require.NoError(t, rego.Load(t.Context(), append(slices.Clone(r.templates), constraint)))
	verdicts := make([][]engine.Violation, len(requests))
	for i, request := range requests {
		var err error
		verdicts[i], err = rego.Review(t.Context(), request)
		require.NoError(t, err)
	}
	return verdicts
}

func refuses(verdict []engine.Violation) bool { return len(verdict) > 0 && !verdict[0].Errored }

// The templates' chart is upgraded first, so for a while they serve the last release's Constraints, with the defaults of then.
func TestTheLastReleasesConstraints(t *testing.T) {
	r := loadRelease(t)
	rego, err := engine.NewRego(t.Context(), nil)
	require.NoError(t, err)
	for policy, last := range r.last {
		t.Run(policy, func(t *testing.T) {
			requests := r.requests(t, policy)
			want, got := r.judge(t, rego, r.today[policy], requests...), r.judge(t, rego, last, requests...)
			for i, request := range requests {
				require.Equal(t, want[i], got[i], "%v\nwas %v", request.Object, request.OldObject)
			}
			assert.True(t, slices.ContainsFunc(got, refuses), "nothing is refused")
			assert.True(t, slices.ContainsFunc(got, func(v []engine.Violation) bool { return len(v) == 0 }), "nothing is admitted")
		})
	}
}

func TestAMissingParameterNeverSwitchesARuleOff(t *testing.T) {
	r := loadRelease(t)
	rego, err := engine.NewRego(t.Context(), nil)
	require.NoError(t, err)
	for policy, whole := range r.last {
		t.Run(policy, func(t *testing.T) {
			requests := r.requests(t, policy)
			i := slices.IndexFunc(r.judge(t, rego, whole, requests...), refuses)
			require.GreaterOrEqual(t, i, 0, "nothing is refused")
			parameters, _, err := unstructured.NestedMap(whole.Object, "spec", "parameters")
			require.NoError(t, err)
			require.NotEmpty(t, parameters)
			for name := range parameters {
				// A Constraint that has no exceptions leaves these out.
				if strings.HasPrefix(name, "rule_exception") || name == "rule_nameSuffixes" {
					continue
				}
				for _, path := range [][]string{{"spec", "parameters", name}, {"spec", "parameters"}} {
					broken := whole.DeepCopy()
					unstructured.RemoveNestedField(broken.Object, path...)
					verdict := r.judge(t, rego, broken, requests[i])[0]
					if name == "rule_replicas" || policy == "runtime-class" && name == "required" { // which have fallbacks
						assert.NotEmpty(t, verdict, "without %v", path)
						continue
					}
					assert.True(t, slices.ContainsFunc(verdict, func(v engine.Violation) bool {
						return v.Errored && strings.Contains(v.Message, "lacks the parameter "+name+";")
					}), "without %v: %v", path, verdict)
				}
			}
		})
	}
}
