package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/render"
)

// Rules says where the rules and the Pod defaults come from.
type Rules struct {
	// Bundle is empty without values. If it has rules or Pod defaults, they replace those of the installed Release.
	Bundle  *render.Bundle
	Release string
	// Lister is nil without a cluster.
	Lister *listing.Lister
}

// AddRules loads the engines for the workloads that have been read.
func (in *Input) AddRules(ctx context.Context, rules Rules) error {
	s := in.state
	objects, mutators := rules.Bundle.Unstructured(), rules.Bundle.Mutators()
	var installed []*unstructured.Unstructured
	if rules.Lister != nil {
		installed = in.installed(ctx, rules, chartmeta.RuleLabel, chartmeta.InstalledResources()...)
		mutators = append(mutators, in.installed(ctx, rules, chartmeta.TierLabel, chartmeta.MutatorResources()...)...)
	}
	if len(rules.Bundle.Rules)+len(installed)+len(mutators) == 0 {
		return nil
	}
	if err := in.placeNamespaces(ctx, rules); err != nil {
		return err
	}
	known := engine.WithNamespaces(s.namespaces)
	cel, err := engine.NewCEL(slices.Concat(objects, withoutLooseBindings(installed)), known, engine.LazyMessages())
	if err != nil {
		return fmt.Errorf("cannot load the rules: %w", err)
	}
	s.admission = &admission{ctx: ctx, engines: []engine.Engine{cel}}
	if slices.ContainsFunc(installed, func(o *unstructured.Unstructured) bool {
		return o.GroupVersionKind().Group == chartmeta.ConstraintGroup
	}) {
		templates, err := rules.Lister.Labelled(ctx, chartmeta.PolicyLabel, "", schema.GroupResource{Group: "templates.gatekeeper.sh", Resource: "constrainttemplates"})
		var rego *engine.Rego
		if err == nil {
			rego, err = engine.NewRego(ctx, slices.Concat(installed, templates), known)
		}
		if in.unseen("", err); err == nil {
			s.admission.engines = append(s.admission.engines, rego)
		}
	}
	s.admission.mutators, err = engine.NewMutators(mutators, known)
	return err
}

// installed lists the objects with a label, but for those that the values replace.
func (in *Input) installed(ctx context.Context, rules Rules, label string, resources ...schema.GroupResource) []*unstructured.Unstructured {
	objects, err := rules.Lister.Labelled(ctx, label, "", resources...)
	replaced := len(rules.Bundle.Rules) > 0 || rules.Bundle.HasPodDefaults()
	if err != nil && replaced {
		in.Notes.Add(diag.Pos{}, err.Error(), "so only the values' rules and Pod defaults are applied")
	} else {
		in.unseen("", err)
	}
	return slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool {
		return err != nil || replaced && chartmeta.IsOfRelease(o, rules.Release)
	})
}

// withoutLooseBindings drops the bindings that have no policy, which a cluster ignores.
func withoutLooseBindings(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(objects), func(o *unstructured.Unstructured) bool {
		policy, isBinding, _ := unstructured.NestedString(o.Object, "spec", "policyName")
		return isBinding && !slices.ContainsFunc(objects, func(other *unstructured.Unstructured) bool {
			return other.GetName() == policy && other.GetKind() == strings.TrimSuffix(o.GetKind(), "Binding")
		})
	})
}

// unseen records why a rule may be missing in one namespace or, with "", in all.
func (in *Input) unseen(namespace string, err error) {
	if err != nil {
		in.state.gaps = append(in.state.gaps, gap{ruleKind, namespace, "rules", err.Error()})
	}
}

// placeNamespaces finds the labels that put each workload's namespace in a tier, and the LimitRange that `lockstep sync` then gives it.
func (in *Input) placeNamespaces(ctx context.Context, rules Rules) error {
	names, values := map[string]bool{}, &rules.Bundle.Resolved
	for _, e := range in.files {
		if e.explain {
			names[e.object.GetNamespace()] = true
		}
	}
	for _, name := range sortedKeys(names) {
		if in.state.namespaces[name] == nil && rules.Lister != nil {
			namespace, err := rules.Lister.Namespace(ctx, name)
			if err == nil {
				err = in.state.namespaces.Add(namespace)
			}
			if !apierrors.IsNotFound(err) {
				in.unseen(name, err)
			}
		}
		stored, _ := in.state.namespaces.Get(name) // every name exists
		place := values.Namespace(name, stored.Labels)
		if in.state.namespaces[name] == nil && place.Tier == "" && values.HasLabelledTiers() {
			in.unseen(name, fmt.Errorf("the input lacks the Namespace %s, whose labels could put it in a tier", name))
		}
		if text := values.Rendered(place).Objects[apiserver.LimitRange]; text != "" && values.Synced && place.By != render.Listed {
			limitRange, err := render.TenantObject(text, name, rules.Release)
			if err != nil {
				return err
			}
			in.bundle = append(in.bundle, in.decode(limitRange))
		}
	}
	return nil
}
