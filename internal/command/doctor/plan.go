package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/command/doctor/canary"
	"github.com/lockstep/lockstep/internal/crd"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

// Plan is what a values file says that a cluster should enforce.
type Plan struct {
	values *values.File
	charts map[string][]byte
	// release is empty if it is to be found in the cluster.
	release string
	// bundle is for that release, or for the default one.
	bundle *render.Bundle
	guards crd.Guards
	engine string
	image  string
	rules  []rule
	// newestStandard is the minor version of the newest Pod Security Standards, if a rule uses the shipped policy.
	newestStandard int
	// compiling lets the exams of several clusters take turns with the generator and the chart.
	compiling sync.Mutex
}

type rule struct {
	render.Rule
	params map[string]any
	// canaries is nil if the policy has none.
	canaries *canary.Set
}

// Options say how a plan's rules are found and proved.
type Options struct {
	// Release is empty if it is to be found in the cluster.
	Release string
	// CanaryImage replaces the default image of the canaries.
	CanaryImage string
}

// NewPlan checks the values and the policies' canaries. It needs no cluster, so bad input is reported first.
func NewPlan(set *generator.Set, v *values.File, o Options) (*Plan, error) {
	p := &Plan{values: v, release: o.Release, engine: cmp.Or(v.Engine, "auto"), image: cmp.Or(o.CanaryImage, canary.DefaultImage)}
	var err error
	if p.charts, err = set.ChartsFor(v.Policies(), true); err != nil {
		return nil, err
	}
	if p.bundle, err = render.Render(p.charts, v, render.Options{Engine: "both", Release: cmp.Or(o.Release, render.DefaultRelease)}); err != nil {
		return nil, err
	}
	p.guards = crd.Guards{Values: v, Rules: p.bundle.Rules, Rendered: p.bundle.Unstructured(), Compile: set.CRDRules}
	if len(p.bundle.Rules)+len(p.bundle.Mutators())+len(p.bundle.Tiers) == 0 {
		return nil, fmt.Errorf("%s has no rules to prove; leave out -f to see only what the cluster supports", v.Name)
	}

	canaries := map[string]*canary.Set{}
	for _, policy := range set.Policies() {
		if !slices.ContainsFunc(p.bundle.Rules, func(r render.Rule) bool { return r.Policy == policy.Name }) {
			continue
		}
		if canaries[policy.Name], err = canary.Load(policy.Folder, policy.Dir); err != nil {
			return nil, err
		}
		if policy.Shipped && policy.Name == podSecurity {
			if p.newestStandard, err = newestStandard(policy); err != nil {
				return nil, err
			}
		}
	}
	for _, resolved := range p.bundle.Rules {
		r := rule{Rule: resolved, canaries: canaries[resolved.Policy]}
		if err := json.Unmarshal(r.Params, &r.params); err != nil {
			return nil, fmt.Errorf("%s: %w", v.Locate("rules", r.Name, "params"), err)
		}
		p.rules = append(p.rules, r)
	}
	return p, nil
}

func (p *Plan) compare(r rule, definition *apiextensionsv1.CustomResourceDefinition) crd.Comparison {
	p.compiling.Lock()
	defer p.compiling.Unlock()
	return p.guards.Compare(r.Name, definition)
}

func (p *Plan) render(release string) ([]*unstructured.Unstructured, error) {
	if release == cmp.Or(p.release, render.DefaultRelease) {
		return p.bundle.Unstructured(), nil
	}
	p.compiling.Lock()
	defer p.compiling.Unlock()
	bundle, err := render.Render(p.charts, p.values, render.Options{Engine: "both", Release: release})
	if err != nil {
		return nil, err
	}
	return bundle.Unstructured(), nil
}
