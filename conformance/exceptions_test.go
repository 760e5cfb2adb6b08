package conformance_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/render"
)

// tierPlace is a namespace, with the tier that placedValues gives it.
type tierPlace struct{ name, label, tier string }

func tierPlaces() []tierPlace {
	return []tierPlace{
		{"team-a", "", "small"}, {"team-b", "gold", "small"}, {"pr-listed", "", "large"}, {"pr-1", "gold", "preview"},
		{"paying", "gold", "gold"}, {"trying", "silver", "silver"}, {"other", "", ""}, {"a-system", "", "preview"}, {"kube-system", "gold", "gold"},
	}
}

func placedValues() map[string]any {
	return map[string]any{
		"tiers": map[string]any{
			"small": map[string]any{}, "large": map[string]any{}, "preview": map[string]any{"namespaces": []string{"pr-*", "*-system"}},
			"gold":   map[string]any{"namespaceLabels": map[string]string{"tier": "gold"}},
			"silver": map[string]any{"namespaceLabels": map[string]string{"tier": "silver"}},
		},
		"tenants": map[string]any{
			"team-a": map[string]string{"tier": "small"}, "team-b": map[string]string{"tier": "small"}, "pr-listed": map[string]string{"tier": "large"},
		},
	}
}

// labelledNamespaces has the Namespaces of tierPlaces.
func labelledNamespaces() engine.Option {
	known := engine.Namespaces{}
	for _, p := range tierPlaces() {
		labels := map[string]string{corev1.LabelMetadataName: p.name, "tier": p.label}
		known[p.name] = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: p.name, Labels: labels}}
	}
	return engine.WithNamespaces(known)
}

// where is the part of a rule's match, or of an exception, that picks namespaces.
type where struct {
	Namespaces []string `json:"namespaces,omitempty"`
	Tiers      []string `json:"tiers,omitempty"`
}

func drawWhere(t *rapid.T) where {
	return where{
		Namespaces: someOf(t, 2, "*", "*", "team-*", "team-a", "pr-1", "paying", "*-system", "kube-system", "other"),
		Tiers:      someOf(t, 3, "small", "large", "preview", "gold", "silver"),
	}
}

// someOf gives, one time in n, one or two of the words.
func someOf(t *rapid.T, n int, words ...string) []string {
	if !oneIn(t, n) {
		return nil
	}
	return slices.Compact([]string{pick(t, words), pick(t, words)})
}

func (w where) names(p tierPlace) bool {
	return slices.ContainsFunc(w.Namespaces, func(pattern string) bool {
		matched, _ := path.Match(pattern, p.name)
		return pattern == p.name || matched && p.name != "kube-system"
	})
}

func (w where) applies(p tierPlace) bool {
	everywhere := w.Namespaces == nil && w.Tiers == nil && p.name != "kube-system"
	return everywhere || w.names(p) || slices.Contains(w.Tiers, p.tier)
}

// drawnException is an exception to a rule that bounds memory limits and CPU requests, as ruleBounds says.
type drawnException struct {
	where
	Rules       []string          `json:"rules"`
	Reason      string            `json:"reason"`
	Names       []string          `json:"names,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Containers  []string          `json:"containers,omitempty"`
	Validations []string          `json:"validations,omitempty"`
	Action      string            `json:"action,omitempty"`
	Params      map[string]any    `json:"params,omitempty"`
	bounds      map[string]int64
}

func boundsParams(bounds map[string]int64) map[string]any {
	return map[string]any{
		"limits":   map[string]any{"max": map[string]int64{"memory": bounds["limit-max"]}},
		"requests": map[string]any{"max": map[string]int64{"cpu": bounds["request-max"]}},
	}
}

func ruleBounds() map[string]int64 { return map[string]int64{"limit-max": 2, "request-max": 2} }

func drawException(t *rapid.T) drawnException {
	e := drawnException{
		where: drawWhere(t), Rules: []string{"bounds"}, Reason: "drawn", Names: someOf(t, 4, "web", "world", "world-0"),
		Containers: someOf(t, 4, "game", "proxy"), Validations: someOf(t, 4, "limit-max", "request-max"), bounds: ruleBounds(),
	}
	if e.Namespaces == nil && e.Tiers == nil {
		e.Namespaces = []string{"*"}
	}
	if oneIn(t, 4) {
		e.Labels = map[string]string{"app": pick(t, []string{"a", "b"})}
	}
	if !oneIn(t, 5) {
		e.bounds = map[string]int64{"limit-max": pick(t, []int64{1, 2, 3, 4}), "request-max": pick(t, []int64{1, 2, 3, 4})}
		e.Params = boundsParams(e.bounds)
	}
	if oneIn(t, 4) {
		e.Action = pick(t, []string{engine.Deny, engine.Warn, engine.Audit})
	}
	return e
}

// reading is what one validation reads of one container.
type reading struct{ validation, container string }

type drawnPod struct {
	tierPlace
	pod      *corev1.Pod
	readings map[reading]int64
}

func drawPod(t *rapid.T) drawnPod {
	p := drawnPod{tierPlace: pick(t, tierPlaces()), readings: map[reading]int64{}}
	p.pod = &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: metav1.ObjectMeta{
		Name: pick(t, []string{"web", "world-0", "stray"}), Namespace: p.name, Labels: map[string]string{"app": pick(t, []string{"a", "b"})},
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "StatefulSet", Name: pick(t, []string{"world", "none"}), Controller: new(true)}},
	}}
	for _, name := range []string{"game", "proxy"} {
		amounts := []int64{1, 1, 2, 2, 2, 3, 3, 4}
		memory, cpu := pick(t, amounts), pick(t, amounts)
		p.readings[reading{"limit-max", name}], p.readings[reading{"request-max", name}] = memory, cpu
		p.pod.Spec.Containers = append(p.pod.Spec.Containers, corev1.Container{Name: name, Resources: corev1.ResourceRequirements{
			Limits:   corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(memory, resource.DecimalSI)},
			Requests: corev1.ResourceList{corev1.ResourceCPU: *resource.NewQuantity(cpu, resource.DecimalSI)},
		}})
	}
	return p
}

func (e drawnException) covers(p drawnPod, r reading) bool {
	lets := func(list []string, words ...string) bool {
		return list == nil || slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	return (e.Namespaces == nil || e.names(p.tierPlace)) && lets(e.Tiers, p.tier) && lets(e.Names, p.pod.Name, p.pod.OwnerReferences[0].Name) &&
		(e.Labels == nil || maps.Equal(e.Labels, p.pod.Labels)) && lets(e.Containers, r.container) && lets(e.Validations, r.validation)
}

// refused says what docs/values.md does, for a rule that denies.
func refused(match where, exceptions map[string]drawnException, p drawnPod) bool {
	if !match.applies(p.tierPlace) {
		return false
	}
	all, left := slices.Collect(maps.Values(exceptions)), maps.Clone(p.readings)
	maps.DeleteFunc(left, func(r reading, _ int64) bool {
		return slices.ContainsFunc(all, func(e drawnException) bool {
			return e.covers(p, r) && (e.Params == nil && e.Action == "" || e.Action == engine.Warn || e.Action == engine.Audit)
		})
	})
	passes := func(e drawnException) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Keys(left)), func(r reading) bool { return e.covers(p, r) && left[r] > e.bounds[r.validation] })
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(left)), func(r reading) bool {
		return left[r] > ruleBounds()[r.validation] && !slices.ContainsFunc(all, func(e drawnException) bool { return e.covers(p, r) && passes(e) })
	})
}

// reportsAlike holds the commands, which name a namespace's tier and an object's exceptions, to what the engines are held to.
func reportsAlike(t *testing.T, bundle *render.Bundle, match where, exceptions map[string]drawnException, pods []drawnPod) {
	for _, p := range pods {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(p.pod)
		require.NoError(t, err)
		namespace, rule := bundle.Namespace(p.name, map[string]string{"tier": p.label}), bundle.Rules[0]
		require.Equal(t, p.tier, namespace.Tier, p.name)
		require.Equal(t, match.applies(p.tierPlace), rule.AppliesIn(namespace), "%+v in %s", match, p.name)
		for _, e := range bundle.Exceptions {
			covers := slices.ContainsFunc(slices.Collect(maps.Keys(p.readings)), func(r reading) bool { return exceptions[e.Name].covers(p, r) })
			require.Equal(t, covers, e.AppliesIn(namespace) && e.Selects(rule, &unstructured.Unstructured{Object: fields}), "%+v\n%+v", e, p)
		}
	}
}

// TestPropertyExceptionsOnlyLoosen adds exceptions one by one, and gives all of them new names each time.
func TestPropertyExceptionsOnlyLoosen(t *testing.T) {
	t.Parallel()
	both := newEngines(t, labelledNamespaces(), engine.WithCache(&engine.CompileCache{}))
	verdicts, loosened := map[string]int{}, 0
	rapid.Check(t, func(rt *rapid.T) {
		values, match := placedValues(), drawWhere(rt)
		values["rules"] = map[string]any{"bounds": map[string]any{"policy": "worker-bounds", "match": match, "params": boundsParams(ruleBounds())}}
		pods, admitted := make([]drawnPod, 60), map[int]bool{}
		for i := range pods {
			pods[i] = drawPod(rt)
		}
		var drawn []drawnException
		for round := range 4 {
			drawn = append(drawn, drawException(rt))
			exceptions := map[string]drawnException{}
			for i, e := range rapid.Permutation(drawn).Draw(rt, "order") {
				exceptions[fmt.Sprint("e", i)] = e
			}
			values["exceptions"] = exceptions
			text, err := json.Marshal(values)
			require.NoError(rt, err)
			both.load(t, string(text))
			reportsAlike(t, both.bundle, match, exceptions, pods)
			for i, p := range pods {
				violations := both.create(t, p.pod)
				verdict := cases.Verdict(violations)
				require.False(rt, admitted[i] && verdict == engine.Deny, "admitted before: %s\n%+v\n%v", text, p, violations)
				require.Equal(rt, refused(match, exceptions, p), verdict == engine.Deny, "%s\n%+v\n%v", text, p, violations)
				if round > 0 && !admitted[i] && verdict != engine.Deny {
					loosened++
				}
				admitted[i] = verdict != engine.Deny
				verdicts[verdict]++
			}
		}
	})
	t.Logf("%v; %d Pods were admitted by a further exception", verdicts, loosened)
	require.NotZero(t, verdicts[engine.Deny])
	require.NotZero(t, loosened)
}

func boundedPod(namespace, name, memory string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: %s}, spec: {containers: [{name: c, resources: {limits: {memory: %s}}}]}}",
		name, namespace, memory)
}

// Among many exceptions in a namespace, only those whose names may mean one workload are asked.
func TestManyExceptionsInOneNamespace(t *testing.T) {
	t.Parallel()
	var values strings.Builder
	values.WriteString("rules: {bounds: {policy: worker-bounds, params: {limits: {max: {memory: 1Gi}}}}}\nexceptions:\n")
	for i, name := range strings.Fields("world-0 a b c d e f g h i world") {
		fmt.Fprintf(&values, "  %s: {rules: [bounds], namespaces: [team], names: [%[1]s], reason: r, params: {limits: {max: {memory: %dGi}}}}\n", name, i+2)
	}
	both := newEngines(t)
	both.load(t, values.String())
	for memory, want := range map[string]int{"12Gi": 0, "13Gi": 2} {
		pod := parseObject(t, boundedPod("team", "world-0", memory))
		pod.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "StatefulSet", Name: "world", Controller: new(true)}})
		require.Len(t, both.review(t, engine.Request{Object: pod}), want, memory)
	}
	violations := both.review(t, engine.Request{Object: parseObject(t, boundedPod("team", "a", "4Gi"))})
	require.Len(t, violations, 1)
	require.Equal(t, `bounds: container "c" memory limit 4Gi exceeds 3Gi`, violations[0].Message)
}
