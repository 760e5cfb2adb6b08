package diff

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/engine"
)

var edits = flag.Int("edits", 3, "how many edits of the examples to try")

func (d dice) keyOf(mapping any) string {
	fields, _ := mapping.(tree)
	if len(fields) == 0 {
		return ""
	}
	return pick(d, slices.Sorted(maps.Keys(fields)))
}

func field(root tree, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(root, path...)
	return value
}

// choose sets one of a policy's parameters under a path.
func (d dice) choose(v tree, policy string, under ...string) {
	if names := slices.Sorted(maps.Keys(choices[policy])); len(names) > 0 {
		name := pick(d, names)
		put(v, pick(d, choices[policy][name]), append(under, strings.Split(name, ".")...)...)
	}
}

// narrow changes one key of the exception `excused`, which it adds if there is none.
func (d dice) narrow(v tree, rule, tenant string) {
	if field(v, "exceptions", "excused") == nil {
		put(v, tree{"rules": []any{rule}, "namespaces": []any{tenant}, "reason": "a test"}, "exceptions", "excused")
	}
	keys := parse[map[string][]any](`{names: [null, [world], [lobby, world]], labels: [null, {stage: live}], containers: [null, [game], [agent]],
		until: [null, "2029-01-01", "2030-06-01", "2031-06-01"], action: [null, warn, audit], asIs: [null, true], namespaces: [["pr-*"], ["*"]], params: []}`)
	if key := pick(d, slices.Sorted(maps.Keys(keys))); key == "params" {
		rule = field(v, "exceptions", "excused", "rules").([]any)[0].(string)
		d.choose(v, field(v, "rules", rule, "policy").(string), "exceptions", "excused", "params")
	} else {
		put(v, pick(d, keys[key]), "exceptions", "excused", key)
	}
}

// edit makes one change, of any sort that values can have, and names the sort. The result may be invalid.
func (d dice) edit(v tree) string {
	rule, tier, tenant := d.keyOf(v["rules"]), cmp.Or(d.keyOf(v["tiers"]), "usual"), cmp.Or(d.keyOf(v["tenants"]), "team-a")
	sorts := map[string]func(){
		"params":    func() { d.choose(v, field(v, "rules", rule, "policy").(string), "rules", rule, "params") },
		"exception": func() { d.narrow(v, rule, tenant) },
		"action":    func() { put(v, d.of("[deny, warn, audit]"), "rules", rule, "action") },
		"override":  func() { v["actionOverride"] = d.of("[warn, audit]") },
		"disable":   func() { put(v, false, "rules", rule, "enabled") },
		"new rule": func() {
			policy := pick(d, slices.Sorted(maps.Keys(choices)))
			put(v, policy, "rules", "added", "policy")
			for name, among := range choices[policy] {
				put(v, among[0], append([]string{"rules", "added", "params"}, strings.Split(name, ".")...)...)
			}
		},
		"tiers": func() { put(v, pick(d, []any{nil, []any{tier}}), "rules", rule, "match", "tiers") },
		"namespaces": func() {
			put(v, d.of(`[[shop], ["pr-*"], ["*-dev", kube-system]]`), "rules", rule, "match", "namespaces")
		},
		"labels": func() {
			put(v, d.of("[null, {stage: live}, {app.kubernetes.io/name: web}]"), "rules", rule, "match", "labels")
		},
		"exempt": func() {
			put(v, d.of(`[null, {users: [oncall]}, {users: ["system:serviceaccount:ci:*"]}, {groups: [platform-oncall]}, {kinds: [StatefulSet]}]`), "rules", rule, "exempt")
		},
		"exempt place": func() { put(v, []any{tenant}, "rules", rule, "exempt", "namespaces") },
		"tenant":       func() { put(v, tier, "tenants", pick(d, []string{tenant, "shop"}), "tier") },
		"open tier": func() {
			maps.Copy(field(v, "tiers", tier).(tree), d.of(`[{namespaces: ["pr-*"]}, {namespaceLabels: {tier: gold}}]`).(tree))
		},
		"quota": func() {
			quota := d.of("[{pods: 10}, {pods: 40}, {pods: 250}, {requests.cpu: 6}, {requests.cpu: 20}, {limits.memory: 16Gi}, {limits.memory: 80Gi}]").(tree)
			key := d.keyOf(quota)
			put(v, quota[key], append(pick(d, [][]string{{"tiers", tier}, {"tenants", tenant}}), "quota", key)...)
		},
		"defaults": func() {
			if d.IntN(2) == 0 {
				put(v, d.of("[null, 384Mi, 1Gi]"), "tiers", tier, "containerDefaults", "limits", "memory")
			} else {
				put(v, d.of("[null, {nodeSelector: {example.com/pool: games}}, {runtimeClassName: gvisor}]"), "tiers", tier, "podDefaults")
			}
		},
		"workloads": func() { v["workloads"] = d.of("[[], [argo-rollouts], [agones, opensandbox]]") },
	}
	// Parameters and exceptions are what changes most.
	names := append(slices.Sorted(maps.Keys(sorts)), "params", "params", "params", "params", "params", "exception", "exception", "exception")
	name := pick(d, names)
	if v["tiers"] != nil || name != "open tier" {
		sorts[name]()
	}
	return name
}

// editedExample gives an example, perhaps with an exception, and the same after an edit, in either order.
func editedExample(t *testing.T, d dice, examples []tree) (before, after *Side, sort string) {
	for {
		old := runtime.DeepCopyJSON(pick(d, examples))
		for range d.IntN(3) {
			d.narrow(old, d.keyOf(old["rules"]), cmp.Or(d.keyOf(old["tenants"]), "team-a"))
		}
		edited := runtime.DeepCopyJSON(old)
		if sort = d.edit(edited); reflect.DeepEqual(old, edited) {
			continue
		}
		var err error
		if after, err = load(t, edited); err != nil {
			continue
		}
		if before, err = load(t, old); err != nil {
			continue
		}
		if d.IntN(2) == 0 {
			return after, before, sort
		}
		return before, after, sort
	}
}

func TestEditsOfTheExamples(t *testing.T) {
	names, err := filepath.Glob("../../../examples/*.yaml")
	require.NoError(t, err)
	examples := each(append(names, "../../../policies/bundle.yaml"), func(name string) tree {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		return parse[tree](string(text))
	})
	d, kinds := newDice(*seed), slices.Concat(workloadKinds, workloadKinds, customKinds, customKinds, otherKinds)
	requests := each(make([]int, 500), func(int) engine.Request { return d.request(kinds) })

	count := map[string]int{}
	for n := range *edits {
		d := newDice(*seed*1000 + n)
		before, after, sort := editedExample(t, d, examples)
		report, err := Compare(t.Context(), before, after, today)
		require.NoError(t, err)
		about := fmt.Sprintf("edit %d, of %s: %q", n, sort, each(report.Changes, func(c Change) string { return c.title() + " " + c.Direction + ": " + c.Summary }))
		seen := tryRandomly(t, d, before, after, requests)

		isUnknown := false
		for _, c := range report.Changes {
			count["entries"]++
			if c.Direction == Unknown {
				count["unknown entries"]++
				isUnknown = true
				t.Logf("edit %d, %s: %s", n, c.title(), c.Summary)
			} else if c.Rule != "" {
				count["directions"]++
				count["directions that a random request shows too"] += min(1, int(seen[c.Rule]))
				assert.Zero(t, seen[c.Rule]&^declared(c.Direction), "a random request goes against %s in %s", c.Rule, about)
				assert.Equal(t, declared(c.Direction), confirm(t, c, before, after), "the witnesses of %s in %s", c.Rule, about)
			}
			for _, v := range c.Verdicts {
				count["witnesses"]++
				count["witnesses that another rule refuses"] += min(1, len(v.AlsoRefusedBy))
				if v.AlsoRefusedBy != nil {
					t.Logf("edit %d, %s is also refused by %s: %s", n, c.title(), v.AlsoRefusedBy, c.Summary)
				}
			}
			delete(seen, c.Rule)
		}
		assert.Empty(t, seen, "rules change that have no entry in %s", about)
		if isUnknown {
			count["edits with an unknown entry"]++
		}
	}
	t.Logf("%d edits: %v", *edits, count)
	require.NotZero(t, count["directions that a random request shows too"])
	// A few edits say nothing of a share.
	if *edits >= 200 {
		assert.LessOrEqual(t, count["edits with an unknown entry"]*10, *edits)
		assert.LessOrEqual(t, count["unknown entries"]*10, count["entries"])
	}
}

func namespaceWith(t *testing.T, known engine.Namespaces, name string, labels map[string]string) {
	namespace := &unstructured.Unstructured{Object: tree{"apiVersion": "v1", "kind": "Namespace"}}
	namespace.SetName(name)
	namespace.SetLabels(labels)
	require.NoError(t, known.Add(namespace))
}

// tryRandomly gives the ways in which requests move, by rule.
func tryRandomly(t *testing.T, d dice, before, after *Side, requests []engine.Request) map[string]ways {
	known, tenants := engine.Namespaces{}, keysOf(before.Tenants, after.Tenants)
	namespaceWith(t, known, "golden", map[string]string{"tier": "gold"})
	namespaces := slices.Concat(tenants, tenants, tenants, tenants, []string{"team-a", "shop", "pr-1", "pr-dev", "web-dev", "golden", "kube-system"})
	old, current := newEngine(t, before, known), newEngine(t, after, known)
	seen := map[string]ways{}
	for _, r := range requests {
		r.Namespace = pick(d, namespaces)
		at := today.AddDate(pick(d, []int{0, 0, 1, 2}), 0, 0)
		was, is := judgeAll(t, old, r, at), judgeAll(t, current, r, at)
		for _, rule := range keysOf(was.request, is.request) {
			if way := moved(was, rule, is, rule); way != 0 {
				seen[rule] |= way
			}
		}
	}
	return seen
}

// confirm judges a change's witnesses by the whole of both sides, from what the report says of them alone.
func confirm(t *testing.T, c Change, before, after *Side) (shown ways) {
	for i, v := range c.Verdicts {
		r := engine.Request{Object: c.Witnesses[i].DeepCopy(), OldObject: v.OldObject.DeepCopy(), SubResource: v.Subresource}
		for _, object := range []*unstructured.Unstructured{r.Object, r.OldObject} {
			if object != nil {
				require.Empty(t, apiserver.NewDecoder().Decode(object))
			}
		}
		r.User.Username, r.User.Groups = cmp.Or(v.User, "someone"), []string{v.Group}
		known := engine.Namespaces{}
		namespaceWith(t, known, r.Object.GetNamespace(), v.NamespaceLabels)
		at := cmp.Or[time.Time](v.Time, today)
		was, is := judgeAll(t, newEngine(t, before, known), r, at), judgeAll(t, newEngine(t, after, known), r, at)
		assert.Equal(t, [2]int{severity(v.Before), severity(v.After)}, [2]int{was.request[c.Rule], is.request[c.Rule]})
		way := moved(was, c.Rule, is, c.Rule)
		milder := map[ways]verdicts{tighter: was, looser: is}[way].request
		maps.DeleteFunc(milder, func(_ string, action int) bool { return action != severity(engine.Deny) })
		assert.Equal(t, v.AlsoRefusedBy, slices.Sorted(maps.Keys(milder)))
		shown |= way
	}
	return shown
}
