package conformance_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

// requestsPerCheck spreads the cost of rendering and compiling a rule.
const requestsPerCheck = 50

// TestPropertyEnginesAgree starts from a policy's cases, since they reach its logic, and disturbs them: the rule's
// parameters, its tiers and exceptions, the tenants' quotas, and any part of the old and the new object. Whatever object comes of that, no rule
// may keep it from stopping.
func TestPropertyEnginesAgree(t *testing.T) {
	p := shipped(t)
	for _, suite := range p.suites {
		t.Run(suite.Policy, func(t *testing.T) {
			t.Parallel()
			parsed, err := cases.Parse(suite.File, suite.YAML)
			require.NoError(t, err)
			ctx, cache := t.Context(), &engine.CompileCache{}
			rego, err := engine.NewRego(ctx, nil, engine.AllRequests())
			require.NoError(t, err)
			failing := slices.DeleteFunc(slices.Clone(parsed.Cases), func(c cases.Case) bool { return len(c.Steps[0].Violations) == 0 })
			// Custom kinds get a larger share: they alone bring nonsense to a real cluster.
			custom := slices.DeleteFunc(slices.Clone(parsed.Cases), func(c cases.Case) bool { return !strings.Contains(c.Resource.Group, ".") })
			pool := slices.Concat(parsed.Cases, custom, custom)
			requests, refused, invalid := 0, 0, 0

			rapid.Check(t, func(t *rapid.T) {
				seed := pick(t, failing)
				text := drawValues(t, seed.Values.YAML, seed.Steps[0].Violations[0], seed.Namespace)
				objects, err := renderBoth(p.charts, text)
				if err != nil {
					invalid++
					t.Skip("the values are invalid")
				}
				labelled := parsed.Namespace(cmp.Or(seed.Namespace, "default"))
				labelled.SetLabels(labels.Merge(labelled.GetLabels(), labels.Set{drawnLabel: "yes"}))
				objects = append(slices.Concat(objects, parsed.Setup), labelled)
				cel, err := engine.NewCEL(objects, engine.WithCache(cache))
				require.NoError(t, err)
				require.NoError(t, rego.Load(ctx, objects))

				for range requestsPerCheck {
					step := pick(t, pick(t, pool).Steps)
					step.Request = drawRequest(t, step.Request, seed.Namespace)
					// The step may be from a case that needs no clock, while these values have an exception that ends.
					step.Now = cmp.Or(step.Now, time.Now().Truncate(time.Second))
					ctx, request := step.Arrival(ctx)
					isNamesake := request.Resource.Resource == "namespaces" && request.Resource.Group != ""
					if !canBeSent(request.Object) || !canBeSent(request.OldObject) || isNamesake && bytes.Contains(text, []byte(drawnLabel)) {
						continue
					}
					fromCEL, err := cel.Review(ctx, request)
					require.NoError(t, err)
					fromRego, err := rego.Review(ctx, request)
					require.NoError(t, err)
					if !agree(fromCEL, fromRego, request) {
						shown, _ := yaml.Marshal(request)
						t.Fatalf("the engines disagree\ncel:  %+v\nrego: %+v\nvalues:\n%s\nrequest:\n%s", fromCEL, fromRego, text, shown)
					}
					for _, stop := range stops(request, suite.Policy) {
						violations, err := cel.Review(ctx, stop)
						require.NoError(t, err)
						require.Empty(t, violations, "cannot stop:\n%s\n%v", text, stop.OldObject.Object)
					}
					requests, refused = requests+1, refused+min(len(fromCEL), 1)
				}
			})
			t.Logf("%d requests, %d with a violation; %d drawn values files were invalid", requests, refused, invalid)
			require.Less(t, invalid, 3*requests/requestsPerCheck+5, "too few of the drawn values render")
			require.NotZero(t, refused, "engines that admit everything agree too")
		})
	}
}

// agree wants the same validations to fail in the same words, but for the differences that docs/support.md lists. CEL cannot
// catch an error under another exception's parameters, and a VAP's sum rounds a huge amount and does not expect a negative one.
func agree(fromCEL, fromRego []engine.Violation, request engine.Request) bool {
	isSum := func(v engine.Violation) bool {
		return slices.Contains([]string{"compute", "claims", "required-values", "pod-request-max"}, v.Validation)
	}
	fromCEL, fromRego = slices.Clone(fromCEL), slices.Clone(fromRego)
	// The Rego's sums fail from 9P, and a VAP's where 64 bits overflow.
	if hasAmount(request, func(amount float64) bool { return amount < 0 || amount > 9e15 && amount*1000 < math.MaxInt64 }) {
		fromCEL, fromRego = slices.DeleteFunc(fromCEL, isSum), slices.DeleteFunc(fromRego, isSum)
	}
	isHuge := hasAmount(request, func(amount float64) bool { return amount > 500e9 })
	for i, found := range fromCEL[:min(len(fromCEL), len(fromRego))] {
		if isHuge && isSum(found) || strings.Contains(found.Message, `"admitted_otherwise" fails to evaluate`) {
			fromRego[i].Message, fromRego[i].Errored = found.Message, found.Errored
		}
	}
	return engine.Agree(fromCEL, fromRego)
}

func hasAmount(request engine.Request, matches func(float64) bool) bool {
	return request.Object != nil && slices.ContainsFunc(placesIn(request.Object.Object["spec"], nil), func(at place) bool {
		amount, err := resource.ParseQuantity(fmt.Sprint(at.value))
		return err == nil && matches(amount.AsApproximateFloat64())
	})
}

// stops gives the updates by which the request's object, had it been stored, would lose a finalizer and scale to zero.
func stops(request engine.Request, policy string) []engine.Request {
	if request.Object == nil || request.SubResource != "" {
		return nil
	}
	request.Object = stored(request.Object)
	request.Operation, request.OldObject = engine.Update, request.Object.DeepCopy()
	request.OldObject.SetFinalizers([]string{"example.com/held"})
	// A guard on all of spec is meant to freeze the replicas too.
	if _, found, _ := unstructured.NestedFieldNoCopy(request.Object.Object, "spec", "replicas"); !found || policy == "transition-guard" {
		return []engine.Request{request}
	}
	scaled := request
	scaled.Object = request.Object.DeepCopy()
	scaled.Object.Object["spec"].(map[string]any)["replicas"] = int64(0)
	return []engine.Request{request, scaled}
}

func canBeSent(object *unstructured.Unstructured) bool { return object == nil || stored(object) != nil }

// stored gives an object as a server would keep it, or nil. Only a custom kind can have values of the wrong type, or fewer
// than no replicas.
func stored(object *unstructured.Unstructured) *unstructured.Unstructured {
	typed, err := scheme.Scheme.New(object.GroupVersionKind())
	if err != nil {
		return object
	}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed) != nil {
		return nil
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if replicas, _, _ := unstructured.NestedInt64(fields, "spec", "replicas"); err != nil || replicas < 0 {
		return nil
	}
	return &unstructured.Unstructured{Object: fields}
}

func bundleForBoth(charts map[string][]byte, text []byte) (*render.Bundle, error) {
	file, err := values.Parse("values.yaml", text)
	if err != nil {
		return nil, err
	}
	return render.Render(charts, file, render.Options{Engine: "both"})
}

func renderBoth(charts map[string][]byte, text []byte) ([]*unstructured.Unstructured, error) {
	bundle, err := bundleForBoth(charts, text)
	if err != nil {
		return nil, err
	}
	return bundle.Unstructured(), nil
}

// pick draws evenly. rapid's own choices favour the first few, which here would leave most cases out.
func pick[T any](t *rapid.T, choices []T) T {
	n := 0
	for reach := 1; reach < 8*len(choices); reach *= 2 {
		if n *= 2; rapid.Bool().Draw(t, "bit") {
			n++
		}
	}
	return choices[n%len(choices)]
}

func oneIn(t *rapid.T, n int) bool {
	return pick(t, append(make([]bool, n-1), true))
}

// drawQuantity gives any spelling of a quantity that is not negative.
func drawQuantity(t *rapid.T) string {
	if oneIn(t, 2) {
		return pick(t, []string{"0", "1", "2", "4", "100m", "500m", "3001m", "128Mi", "1Gi", "1.5Gi", "1536Mi", "8Gi", "10Gi"})
	}
	return rapid.StringMatching(`\+?([0-9]{1,4}(\.[0-9]{0,4})?|\.[0-9]{1,3})(|n|u|m|k|M|G|T|P|E|Ki|Mi|Gi|Ti|Pi|Ei|[eE][-+]?[0-9])`).Draw(t, "quantity")
}

// drawValues keeps the rule of one violation, and changes its parameters and the quotas within their types. It may put the
// namespace into a tier, and add exceptions.
func drawValues(t *rapid.T, text []byte, failed cases.Expected, namespace string) []byte {
	rule := failed.Rule
	var file map[string]any
	require.NoError(t, yaml.Unmarshal(text, &file))
	rules := file["rules"].(map[string]any)
	maps.DeleteFunc(rules, func(name string, _ any) bool { return name != rule })

	var vary func(any) any
	vary = func(value any) any {
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				if oneIn(t, 10) {
					delete(value, key)
				} else if _, nested := value[key].(map[string]any); nested || oneIn(t, 3) {
					value[key] = vary(value[key])
				}
			}
		case []any:
			return slices.DeleteFunc(value, func(any) bool { return oneIn(t, 3) })
		case bool:
			return !value
		case float64:
			return pick(t, []float64{0, 1, 2, value + 1, value * 2})
		case string:
			if _, err := resource.ParseQuantity(value); err == nil {
				return drawQuantity(t)
			}
			return pick(t, []string{value, value + "x", "batch"})
		}
		return value
	}
	vary(rules[rule].(map[string]any)["params"])
	tiers, _ := file["tiers"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(tiers)) {
		if oneIn(t, 3) {
			vary(tiers[name].(map[string]any)["quota"])
		}
	}
	place := drawTier(t, file, cmp.Or(namespace, "default"))
	exceptions := map[string]any{}
	if own, found := file["exceptions"].(map[string]any); found {
		maps.Copy(exceptions, own)
		maps.DeleteFunc(exceptions, func(_ string, e any) bool { return !slices.Equal(e.(map[string]any)["rules"].([]any), []any{rule}) })
	}
	for i := range pick(t, []int{0, 0, 1, 2}) {
		e := map[string]any{"rules": []string{rule}, "reason": "drawn"}
		maps.Copy(e, pick(t, append(place, map[string]any{"namespaces": []string{"*"}})))
		maps.Copy(e, pick(t, []map[string]any{
			nil, nil, {"names": []string{"game", "subject"}}, {"labels": map[string]string{"app": "game"}}, {"validations": []string{failed.Validation}},
		}))
		params := vary(runtime.DeepCopyJSONValue(rules[rule].(map[string]any)["params"]))
		maps.Copy(e, pick(t, []map[string]any{nil, {"asIs": true}, {"action": "warn"}, {"params": params}, {"params": params}}))
		exceptions[fmt.Sprint("drawn-", i)] = e
	}
	file["exceptions"] = exceptions
	text, err := yaml.Marshal(file)
	require.NoError(t, err)
	return text
}

// drawnLabel is on the namespace of every drawn request.
const drawnLabel = "example.com/drawn"

// drawTier may add a tier that has the namespace by pattern or by label. It gives the ways for an exception to name either.
func drawTier(t *rapid.T, file map[string]any, namespace string) []map[string]any {
	place := []map[string]any{{"namespaces": []string{namespace}}}
	if file["tiers"] != nil || oneIn(t, 2) {
		return place
	}
	tier := pick(t, []map[string]any{{"namespaces": []string{namespace[:1] + "*"}}, {"namespaceLabels": map[string]string{drawnLabel: "yes"}}})
	tier["containerDefaults"] = map[string]any{"limits": map[string]string{"memory": "256Mi"}}
	file["tiers"], file["sync"] = map[string]any{"drawn": tier}, map[string]bool{"external": oneIn(t, 2)}
	return append(place, map[string]any{"tiers": []string{"drawn"}})
}

func drawRequest(t *rapid.T, request engine.Request, namespace string) engine.Request {
	request.Object, request.OldObject = request.Object.DeepCopy(), request.OldObject.DeepCopy()
	if request.Object != nil {
		disturb(t, request.Object)
		// An update of something that was already odd is where the engines' equality is tested.
		if request.Operation == engine.Update && oneIn(t, 3) || request.Operation == engine.Create && request.SubResource == "" && oneIn(t, 4) {
			request.Operation, request.OldObject = engine.Update, request.Object.DeepCopy()
			disturb(t, request.Object)
		}
	}
	request.Namespace = namespace
	for _, object := range []*unstructured.Unstructured{request.Object, request.OldObject} {
		if object != nil {
			object.SetNamespace(namespace)
		}
	}
	return request
}

// place is one value inside an object.
type place struct {
	value any
	set   func(any)
}

func placesIn(value any, set func(any)) []place {
	places := []place{{value, set}}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			places = append(places, placesIn(value[key], func(v any) { value[key] = v })...)
		}
	case []any:
		for i := range value {
			places = append(places, placesIn(value[i], func(v any) { value[i] = v })...)
		}
	}
	return places
}

// disturb changes up to three places. It leaves the top-level metadata well formed, as the API server does for any kind.
func disturb(t *rapid.T, object *unstructured.Unstructured) {
	for range pick(t, []int{0, 1, 1, 2, 3}) {
		if annotations := object.GetAnnotations(); len(annotations) > 0 && oneIn(t, 2) {
			annotations[pick(t, slices.Sorted(maps.Keys(annotations)))] = rapid.StringMatching(`[-+ ]?[0-9]{0,20}[e_. \n]?[0-9]?`).Draw(t, "annotation")
			object.SetAnnotations(annotations)
			continue
		}
		at := pick(t, placesIn(object.Object["spec"], func(v any) { object.Object["spec"] = v }))
		at.set(drawReplacement(t, at.value))
	}
}

func drawReplacement(t *rapid.T, value any) any {
	if oneIn(t, 4) {
		return pick(t, []any{
			nil, true, false, "", "lots", "8GB", " 1", "1\n", "-1", "-0", "é\"%v", "Always", "Exists", "100%", "0%", ".", "+", "e3", "Mi", "1e", "1e30",
			int64(0), int64(-1), int64(1000000), int64(1 << 53), 0.5, 1e-7, -2.5, 1234567.5,
			[]any{}, []any{nil}, []any{"a"}, []any{map[string]any{}}, map[string]any{}, map[string]any{"a": nil},
		})
	}
	switch value := value.(type) {
	case map[string]any:
		if _, isPodSpec := value["containers"]; isPodSpec && oneIn(t, 2) {
			spec := drawPodSpec(t)
			drawn, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&spec)
			require.NoError(t, err)
			maps.Copy(value, drawn)
		} else if len(value) > 0 {
			delete(value, pick(t, slices.Sorted(maps.Keys(value))))
		}
		return value
	case []any:
		if len(value) > 0 && !oneIn(t, 3) {
			return append(value, runtime.DeepCopyJSONValue(pick(t, value)))
		}
		slices.Reverse(value)
		return value
	case int64:
		// Gatekeeper rounds what is past 2^53, before any Rego runs.
		value %= 1 << 48
		return pick(t, []any{int64(0), value - 1, value + 1, value * 25, int64(1<<31 - 1), strconv.FormatInt(value, 10)})
	case bool:
		return !value
	case string:
		if _, err := resource.ParseQuantity(value); err != nil {
			return pick(t, []string{"", value + "x", "x" + value, "*", "games", "a"})
		}
	}
	return drawQuantity(t)
}
