package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/command/doctor/canary"
	"github.com/lockstep/lockstep/internal/crd"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
	"github.com/lockstep/lockstep/internal/workload"
)

// Plan is what a values file says that a cluster should enforce.
type Plan struct {
	values *values.File
	charts map[string][]byte
	// release is empty if it is to be found in the cluster.
	release string
	// rendered is for that release, or for the default one.
	rendered []*unstructured.Unstructured
	guards   crd.Guards
	engine   string
	rules    []rule
}

type rule struct {
	name, policy, action string
	// The rule applies to namespaces, which are sorted, or else everywhere but in excluded.
	everywhere           bool
	namespaces, excluded []string
	// exempt are the namespaces that the values take out.
	exempt         []string
	exemptsCallers bool
	labels         map[string]string
	kinds          []workload.Kind
	params         map[string]any
	// canaries is nil if the policy has none.
	canaries *canary.Set
}

func (r rule) covers(namespace string) bool {
	_, named := slices.BinarySearch(r.namespaces, namespace)
	return named || r.everywhere && !slices.Contains(r.excluded, namespace)
}

// NewPlan checks the values and the policies' canaries. It needs no cluster, so bad input is reported first.
func NewPlan(set *generator.Set, v *values.File, release string) (*Plan, error) {
	p := &Plan{values: v, release: release, engine: cmp.Or(v.Engine, "auto")}
	var used []string
	for _, r := range v.Rules {
		used = append(used, r.Policy)
	}
	var err error
	if p.charts, err = set.ChartsWithTemplates(used...); err != nil {
		return nil, err
	}
	if p.rendered, err = p.render(cmp.Or(release, render.DefaultRelease)); err != nil {
		return nil, err
	}
	p.guards = crd.Guards{Values: v, Rendered: p.rendered, Compile: set.CRDRules}
	if len(v.Rules) == 0 {
		return nil, fmt.Errorf("%s has no rules to prove; leave out -f to see only what the cluster supports", v.Name)
	}

	canaries := map[string]*canary.Set{}
	for _, policy := range set.Policies() {
		if slices.Contains(used, policy.Name) {
			if canaries[policy.Name], err = canary.Load(policy.Folder, policy.Dir); err != nil {
				return nil, err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v.Rules)) {
		given := v.Rules[name]
		r := rule{
			name: name, policy: given.Policy, action: cmp.Or(given.Action, engine.Deny), labels: given.Match.Labels, kinds: given.Match.Kinds,
			exempt: given.Exempt.Namespaces, exemptsCallers: len(given.Exempt.Users)+len(given.Exempt.Groups) > 0, canaries: canaries[given.Policy],
		}
		if len(given.Params) > 0 {
			if err := json.Unmarshal(given.Params, &r.params); err != nil {
				return nil, fmt.Errorf("%s: %w", v.Locate("rules", name, "params"), err)
			}
		}
		r.readScope(p.rendered)
		p.rules = append(p.rules, r)
	}
	return p, nil
}

// readScope takes the namespaces and the action from the rule's Constraints, which state them as data, so that tiers,
// exemptions and the override are worked out in the chart alone.
func (r *rule) readScope(rendered []*unstructured.Unstructured) {
	for _, o := range rendered {
		if engineOf(o) != "rego" || o.GetLabels()[chartmeta.RuleLabel] != r.name {
			continue
		}
		namespaces, _, _ := unstructured.NestedStringSlice(o.Object, "spec", "match", "namespaces")
		r.namespaces, r.everywhere = append(r.namespaces, namespaces...), len(namespaces) == 0
		r.excluded, _, _ = unstructured.NestedStringSlice(o.Object, "spec", "match", "excludedNamespaces")
		if r.action, _, _ = unstructured.NestedString(o.Object, "spec", "enforcementAction"); r.action == "dryrun" {
			r.action = engine.Audit
		}
	}
	slices.Sort(r.namespaces)
}

func (p *Plan) render(release string) ([]*unstructured.Unstructured, error) {
	if p.rendered != nil && release == cmp.Or(p.release, render.DefaultRelease) {
		return p.rendered, nil
	}
	bundle, err := render.Render(p.charts, p.values, render.Options{Engine: "both", Release: release})
	if err != nil {
		return nil, err
	}
	return bundle.Unstructured(), nil
}

// quota is empty for a namespace that is no tenant.
func (p *Plan) quota(namespace string) map[string]string {
	hard := map[string]string{}
	for _, o := range p.rendered {
		if o.GetKind() == "ResourceQuota" && o.GetNamespace() == namespace {
			hard, _, _ = unstructured.NestedStringMap(o.Object, "spec", "hard")
		}
	}
	return hard
}
