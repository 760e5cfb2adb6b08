package proof

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	templatesv1 "github.com/open-policy-agent/frameworks/constraint/pkg/apis/templates/v1"
	celschema "github.com/open-policy-agent/gatekeeper/v3/pkg/drivers/k8scel/schema"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/drivers/k8scel/transform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lockstep/lockstep/generator/internal/compile"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest"
)

const fixture = "testdata/folder"

var folder = flag.String("folder", fixture, "a folder of policies, their parameter objects, and objects to judge")

// TestFolder compiles every policy in a folder, and has both engines judge every other object in it, with each
// parameter object in turn. A policy is a ValidatingAdmissionPolicy, or a ConstraintTemplate that has CEL.
func TestFolder(t *testing.T) {
	docs, err := manifest.ReadAll(t.Context(), []string{*folder}, nil)
	var unread diag.List
	if unread.Merge(err); len(unread) > 0 {
		require.NotEqual(t, fixture, *folder, unread)
		t.Logf("passed over %d documents, such as %v", len(unread), unread[0])
	}
	var policies, others []*unstructured.Unstructured
	for _, doc := range docs {
		switch doc.Object.GetKind() {
		case "ValidatingAdmissionPolicy":
			policies = append(policies, doc.Object)
		case "ConstraintTemplate":
			policies = append(policies, fromTemplate(t, doc.Object)...)
		default:
			others = append(others, doc.Object)
		}
	}
	var requests []engine.Request
	for _, object := range others {
		if group := object.GroupVersionKind().Group; group != "constraints.gatekeeper.sh" && !strings.HasPrefix(object.GetKind(), "ValidatingAdmission") {
			requests = append(requests, requestsFor(object)...)
		}
	}
	seen := tally{"policies": len(policies)}
	for _, policy := range policies {
		t.Run(policy.GetName(), func(t *testing.T) {
			before := maps.Clone(seen)
			comparePolicy(t, policy, others, requests, seen)
			// A public folder may have no object that a policy denies.
			if denied := seen["denied"] - before["denied"]; *folder == fixture {
				assert.Positive(t, denied)
				assert.Less(t, denied, seen["requests"]-before["requests"])
			}
		})
	}
	t.Log(seen)
	require.Equal(t, len(policies), seen["compiled"])
	require.Positive(t, seen["denied"])
}

// fromTemplate gives the policy that Gatekeeper itself would make from a template's CEL.
func fromTemplate(t *testing.T, object *unstructured.Unstructured) []*unstructured.Unstructured {
	var template templatesv1.ConstraintTemplate
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &template))
	versionless, err := template.ToVersionless()
	require.NoError(t, err)
	if !celschema.HasCELEngine(versionless) {
		return nil
	}
	policy, err := transform.TemplateToPolicyDefinition(versionless)
	require.NoError(t, err)
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(policy)
	require.NoError(t, err)
	fields["apiVersion"], fields["kind"] = "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy"
	return []*unstructured.Unstructured{{Object: fields}}
}

// requestsFor creates and updates the object, and creates it once more with one field taken out.
func requestsFor(object *unstructured.Unstructured) []engine.Request {
	damaged := object.DeepCopy()
	for node, step := damaged.Object["spec"], len(object.GetName()); node != nil; step++ {
		switch parent := node.(type) {
		case []any:
			if node = nil; len(parent) > 0 {
				node = parent[step%len(parent)]
			}
		case map[string]any:
			keys := append(slices.Sorted(maps.Keys(parent)), "")
			key := keys[step%max(1, len(parent))]
			if node = parent[key]; step%3 == 0 {
				delete(parent, key)
			}
		default:
			node = nil
		}
	}
	return []engine.Request{{Object: object}, {Object: object, OldObject: object}, {Object: damaged}}
}

func comparePolicy(t *testing.T, policy *unstructured.Unstructured, others []*unstructured.Unstructured, requests []engine.Request, seen tally) {
	kind, _, _ := unstructured.NestedString(policy.Object, "spec", "paramKind", "kind")
	choices := slices.DeleteFunc(slices.Clone(others), func(u *unstructured.Unstructured) bool { return u.GetKind() != kind })
	if len(choices) == 0 {
		choices = append(choices, nil)
	}
	for i, params := range choices {
		spec := map[string]any{"policyName": policy.GetName(), "validationActions": []any{"Deny"}}
		objects := []*unstructured.Unstructured{policy, {Object: map[string]any{
			"apiVersion": policy.GetAPIVersion(), "kind": "ValidatingAdmissionPolicyBinding", "metadata": map[string]any{"name": "binding"}, "spec": spec,
		}}}
		if params != nil {
			params = params.DeepCopy()
			params.SetNamespace("")
			spec["paramRef"], objects = map[string]any{"name": params.GetName(), "parameterNotFoundAction": "Deny"}, append(objects, params)
		}
		var docs []*manifest.Document
		for _, object := range objects {
			docs = append(docs, &manifest.Document{Object: object})
		}
		out, err := compile.Compile(docs, func(*manifest.Document, []string, int) diag.Pos { return diag.Pos{} }, "")
		require.NoError(t, err)
		if i == 0 {
			seen["compiled"]++
		}
		compareEngines(t, objects, out, requests, seen)
	}
}

func compareEngines(t *testing.T, objects []*unstructured.Unstructured, out *compile.Output, requests []engine.Request, seen tally) {
	templates, constraints, err := out.YAML()
	require.NoError(t, err)
	docs, err := manifest.ReadAll(t.Context(), []string{"-"}, strings.NewReader(string(templates)+string(constraints)))
	require.NoError(t, err)
	var compiled []*unstructured.Unstructured
	for _, doc := range docs {
		compiled = append(compiled, doc.Object)
	}
	server, err := engine.NewCEL(objects)
	require.NoError(t, err)
	gatekeeper, err := engine.NewRego(t.Context(), compiled, engine.AllRequests())
	require.NoError(t, err)
	anyOrder := strings.Contains(out.Warnings.Error(), "lists a map's keys")
	for _, request := range requests {
		var verdicts [2][]engine.Violation
		for i, e := range []engine.Engine{server, gatekeeper} {
			verdicts[i], err = e.Review(t.Context(), request)
			require.NoError(t, err)
			for j, v := range verdicts[i] {
				if v.Errored || anyOrder {
					verdicts[i][j].Message = ""
				}
			}
		}
		if !assert.ElementsMatch(t, verdicts[0], verdicts[1], "%v", request.Object) {
			return
		}
		seen["requests"]++
		if len(verdicts[0]) > 0 {
			seen["denied"]++
		}
	}
}
