package check

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/tenancy"
)

// Waiting is a namespace whose quota would be all zeros, because a budget has no room for it.
type Waiting struct {
	Namespace string `json:"namespace"`
	Budget    string `json:"budget"`
	Reason    string `json:"reason"`
	// Pods counts those that run there, and could not be replaced.
	Pods int `json:"pods"`
	// Cluster is set only among several.
	Cluster string `json:"cluster,omitempty"`
}

// Isolated is a namespace that would gain a NetworkPolicy.
type Isolated struct {
	Namespace string `json:"namespace"`
	// Cluster is set only among several.
	Cluster string `json:"cluster,omitempty"`
}

// addTenancy adds what the budgets and the NetworkPolicies would do. It lists nothing if the values have neither.
func (c *Checker) addTenancy(ctx context.Context, live Live, effects *Effects) (remarks Result) {
	effects.Waiting, effects.NetworkPolicies = []Waiting{}, []Isolated{}
	values, scope := &c.bundle.Resolved, live.Namespace
	var kinds []tenancy.Kind
	if values.HasNetworkPolicies() {
		kinds = append(kinds, tenancy.NetworkPolicy)
	}
	budgets := maps.Clone(values.Budgets)
	maps.DeleteFunc(budgets, func(_ string, b render.Budget) bool { return live.Namespace != "" && !b.Has(live.Namespace) })
	if len(budgets) > 0 {
		// Whether one namespace has room depends on all the others.
		kinds, scope = append(kinds, tenancy.ResourceQuota), ""
	}
	if kinds == nil {
		return remarks
	}
	state, err := tenancy.Read(ctx, live.Lister, cmp.Or(c.options.Release, render.DefaultRelease), scope, kinds...)
	if err != nil {
		remarks.Problems.Add(diag.Pos{}, err.Error(), "what the budgets and the NetworkPolicies would do is not known")
		return remarks
	}
	state.Installing()
	sharing := tenancy.Share(values, state)
	for _, name := range slices.Sorted(maps.Keys(state.Namespaces)) {
		namespace := state.Namespaces[name]
		if namespace.Ending || live.Namespace != "" && name != live.Namespace {
			continue
		}
		_, hasPolicy := state.Objects[tenancy.Key{Namespace: name, Kind: tenancy.NetworkPolicy}]
		if !hasPolicy && values.Rendered(values.Namespace(name, namespace.Labels)).NetworkPolicy != "" {
			effects.NetworkPolicies = append(effects.NetworkPolicies, Isolated{Namespace: name})
		}
		if grant := sharing.Grants[name]; grant.Waiting {
			effects.Waiting = append(effects.Waiting, Waiting{Namespace: name, Budget: grant.Budget, Reason: grant.Reason})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(budgets)) {
		for _, remark := range tenancy.Overdrawn(name, budgets[name].Quota, sharing.Granted[name]) {
			remarks.Notes.Add(diag.Pos{}, remark, "")
		}
	}
	if len(effects.Waiting) > 0 {
		remarks.Problems.Merge(countPods(ctx, live, effects.Waiting))
	}
	return remarks
}

func countPods(ctx context.Context, live Live, waiting []Waiting) error {
	running := map[string]int{}
	err := manifest.Each(ctx, live.Lister.Source(ctx, live.Namespace, schema.GroupResource{Resource: "pods"}), func(item manifest.Item) error {
		if d := item.Document; d != nil && !over(d.Object) {
			running[d.Object.GetNamespace()]++
		}
		return item.Problems.Err()
	})
	for i := range waiting {
		waiting[i].Pods = running[waiting[i].Namespace]
	}
	return err
}

// tenancySince drops the namespaces that would wait, or gain a NetworkPolicy, under the values before the change too.
func (e *Effects) tenancySince(before *Effects) {
	waiting, isolated := map[string]bool{}, map[Isolated]bool{}
	for _, w := range before.Waiting {
		waiting[w.Namespace] = true
	}
	for _, i := range before.NetworkPolicies {
		isolated[i] = true
	}
	e.Waiting = slices.DeleteFunc(e.Waiting, func(w Waiting) bool { return waiting[w.Namespace] })
	e.NetworkPolicies = slices.DeleteFunc(e.NetworkPolicies, func(i Isolated) bool { return isolated[i] })
}
