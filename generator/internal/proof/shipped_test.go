package proof

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	mutationtypes "github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/types"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/target"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

// TestShippedCasesOnTheOldestOPA has today's Gatekeeper match each request, and OPA v0.29.4 judge it.
func TestShippedCasesOnTheOldestOPA(t *testing.T) {
	set, err := generator.Load()
	require.NoError(t, err)
	charts, err := set.Charts()
	require.NoError(t, err)
	judge := &oldGatekeeper{t: t, opa: startOldOPA(t)}
	requests := 0
	for _, policy := range set.Policies() {
		data, err := fs.ReadFile(policy.Folder, "cases.yaml")
		require.NoError(t, err)
		suite, err := cases.Parse(policy.Name+"/cases.yaml", data)
		require.NoError(t, err)
		require.NotEmpty(t, suite.Cases)
		bundles := map[*cases.Values][]*unstructured.Unstructured{}
		for _, c := range suite.Cases {
			if bundles[c.Values] == nil {
				v, err := values.Parse("values", c.Values.YAML)
				require.NoError(t, err)
				bundle, err := render.Render(charts, v, render.Options{Engine: "rego"})
				require.NoError(t, err)
				bundles[c.Values] = bundle.Unstructured()
			}
			for i, step := range c.Steps {
				got := judge.review(bundles[c.Values], suite, step)
				require.Len(t, got, len(step.Violations), "%s: %s: %v", step.Pos, c.Title(i), got)
				for _, want := range step.Violations {
					require.True(t, slices.ContainsFunc(got, want.Matches), "%s: %s: %v", step.Pos, c.Title(i), got)
				}
				requests++
			}
		}
	}
	t.Log(requests, "requests")
}

type oldGatekeeper struct {
	t      *testing.T
	opa    *oldOPA
	loaded string
}

func (g *oldGatekeeper) review(bundle []*unstructured.Unstructured, suite *cases.Suite, step cases.Step) []engine.Violation {
	_, step.Request = step.Arrival(g.t.Context())
	request, err := step.Request.AdmissionRequest()
	require.NoError(g.t, err)
	var namespace *corev1.Namespace
	if request.Namespace != "" {
		namespace = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: request.Namespace, Labels: suite.Namespace(request.Namespace).GetLabels()}}
	}
	var subject any = &target.AugmentedReview{AdmissionRequest: request, Namespace: namespace, Source: mutationtypes.SourceTypeOriginal, IsAdmission: true}
	if step.Audit {
		subject = &target.AugmentedUnstructured{Object: *step.Request.Object, Namespace: namespace, Source: mutationtypes.SourceTypeOriginal}
	}
	handler := &target.K8sValidationTarget{}
	_, review, err := handler.HandleReview(subject)
	require.NoError(g.t, err)
	var input map[string]any
	require.NoError(g.t, throughJSON(review, &input))
	if step.Audit {
		// Gatekeeper 3.7's audit gives not even empty ones.
		for _, field := range []string{"operation", "userInfo", "oldObject", "resource", "options", "uid"} {
			delete(input, field)
		}
	}

	var found []engine.Violation
	for _, constraint := range bundle {
		if constraint.GroupVersionKind().Group != "constraints.gatekeeper.sh" {
			continue
		}
		matcher, err := handler.ToMatcher(constraint)
		require.NoError(g.t, err)
		matches, err := matcher.Match(review)
		require.NoError(g.t, err)
		if !matches {
			continue
		}
		g.load(bundle, constraint.GetKind())
		spec := constraint.Object["spec"].(map[string]any)
		violations, err := g.opa.ask(map[string]any{"Now": step.Now, "Input": map[string]any{"review": input, "parameters": spec["parameters"]}})
		require.NoError(g.t, err)
		for _, v := range violations {
			found = append(found, engine.Violation{
				Rule: constraint.GetLabels()[chartmeta.RuleLabel], Validation: v.Details.Validation, Message: v.Msg, Errored: v.Details.Error,
				Action: strings.Replace(spec["enforcementAction"].(string), "dryrun", engine.Audit, 1),
			})
		}
	}
	return found
}

func (g *oldGatekeeper) load(bundle []*unstructured.Unstructured, kind string) {
	if g.loaded == kind {
		return
	}
	i := slices.IndexFunc(bundle, func(u *unstructured.Unstructured) bool { return u.GetName() == strings.ToLower(kind) })
	var template struct {
		Spec struct {
			Targets []struct {
				Rego string
				Libs []string
			}
		}
	}
	require.NoError(g.t, throughJSON(bundle[i].Object, &template))
	code := template.Spec.Targets[0]
	require.NoError(g.t, g.opa.load(append([]string{code.Rego}, code.Libs...)), kind)
	g.loaded = kind
}
