package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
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

const templateGroup = "templates.gatekeeper.sh"

// isRuleObject reports whether lockstep rendered an object to enforce a rule or to set Pod defaults.
func isRuleObject(o *unstructured.Unstructured) bool {
	groups := []string{registrationv1.GroupName, chartmeta.ConstraintGroup, templateGroup, chartmeta.MutatorGroup}
	labels := o.GetLabels()
	return slices.Contains(groups, o.GroupVersionKind().Group) && labels[chartmeta.RuleLabel]+labels[chartmeta.PolicyLabel]+labels[chartmeta.TierLabel] != ""
}

// HasRules reports whether AddRules has found any, or any Pod defaults.
func (in *Input) HasRules() bool { return in.state.admission != nil }

// AddRules loads the engines for the workloads that have been read.
func (in *Input) AddRules(ctx context.Context, rules Rules) error {
	objects := slices.Concat(in.rules, slices.DeleteFunc(rules.Bundle.Unstructured(), func(o *unstructured.Unstructured) bool {
		return !isRuleObject(o) || chartmeta.IsMutator(o.GroupVersionKind())
	}), rules.Bundle.Mutators())
	isConstraint := func(o *unstructured.Unstructured) bool {
		return o.GroupVersionKind().Group == chartmeta.ConstraintGroup
	}
	if rules.Lister != nil {
		installed := in.installed(ctx, rules, chartmeta.RuleLabel, chartmeta.InstalledResources()...)
		if slices.ContainsFunc(installed, isConstraint) {
			templates, err := rules.Lister.Labelled(ctx, chartmeta.PolicyLabel, "", schema.GroupResource{Group: templateGroup, Resource: "constrainttemplates"})
			in.unseen("", err)
			installed = append(installed, templates...)
		}
		objects = slices.Concat(objects, installed, in.installed(ctx, rules, chartmeta.TierLabel, chartmeta.MutatorResources()...))
	}
	if objects = inForce(objects); len(objects) == 0 {
		return nil
	}
	if err := in.placeNamespaces(ctx, rules); err != nil {
		return err
	}
	known := engine.WithNamespaces(in.state.namespaces)
	cel, err := engine.NewCEL(objects, known, engine.LazyMessages())
	if err != nil {
		return fmt.Errorf("cannot load the rules: %w", err)
	}
	loaded := &admission{ctx: ctx, engines: []engine.Engine{cel}}
	if slices.ContainsFunc(objects, isConstraint) {
		rego, err := engine.NewRego(ctx, objects, known)
		if in.unseen("", err); err == nil {
			loaded.engines = append(loaded.engines, rego)
		}
	}
	loaded.mutators, err = engine.NewMutators(objects, known)
	in.state.admission = loaded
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

// inForce keeps the first object of each kind and name. It drops the bindings that have no policy, which a cluster ignores.
func inForce(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	first := map[[2]string]*unstructured.Unstructured{}
	for _, o := range slices.Backward(objects) {
		first[[2]string{o.GetKind(), o.GetName()}] = o
	}
	return slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool {
		policy, isBinding, _ := unstructured.NestedString(o.Object, "spec", "policyName")
		return first[[2]string{o.GetKind(), o.GetName()}] != o || isBinding && first[[2]string{strings.TrimSuffix(o.GetKind(), "Binding"), policy}] == nil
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
