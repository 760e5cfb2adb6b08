package generate

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

// CheckPodDefaults refuses defaults that break a rule with a policy of the user's own: a bare Pod passes a validation without
// them, and fails it with them. The chart does that for the shipped policies, but it cannot evaluate CEL.
func CheckPodDefaults(ctx context.Context, set *generator.Set, v *values.File, rendered *render.Bundle) error {
	own := map[string]bool{}
	for _, rule := range rendered.Rules {
		if slices.ContainsFunc(set.Policies(), func(p generator.Policy) bool { return p.Name == rule.Policy && !p.Shipped }) {
			own[rule.Name] = true
		}
	}
	if len(own) == 0 || !rendered.HasPodDefaults() {
		return nil
	}
	charts, err := set.ChartsFor(v.Policies(), false)
	if err != nil {
		return err
	}
	bundle, err := render.Render(charts, v, render.Options{Engine: "cel"})
	if err != nil {
		return err
	}
	known := engine.Namespaces{}
	owners := sampleNamespaces(&bundle.Resolved, known)
	rules, err := engine.NewCEL(bundle.Unstructured(), engine.WithNamespaces(known))
	if err != nil {
		return err
	}
	mutators, err := engine.NewMutators(bundle.Mutators(), engine.WithNamespaces(known))
	if err != nil || len(mutators) == 0 {
		return err
	}
	var problems diag.List
	for _, namespace := range slices.Sorted(maps.Keys(owners)) {
		broken, err := brokenByDefaults(ctx, rules, mutators[0], namespace)
		if err != nil {
			return err
		}
		for _, b := range broken {
			if path := append(slices.Clip(owners[namespace]), "podDefaults", b.key); own[b.Rule] {
				problems.Add(v.Locate(path...), fmt.Sprintf("%s: this default breaks the rule %s", strings.Join(path, "."), b.Message), "change one of them")
			}
		}
	}
	return problems.Err()
}

// sampleNamespaces gives, for a namespace of each tier and each tenant with defaults of its own, the key that has its defaults.
func sampleNamespaces(r *render.Resolved, known engine.Namespaces) map[string][]string {
	owners, sampled := map[string][]string{}, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(r.Tenants)) {
		if tenant := r.Tenants[name]; !reflect.DeepEqual(tenant.PodDefaults, r.Tiers[tenant.Tier].PodDefaults) {
			owners[name] = []string{"tenants", name}
		} else if !sampled[tenant.Tier] {
			owners[name], sampled[tenant.Tier] = []string{"tiers", tenant.Tier}, true
		}
	}
	for tierName, tier := range r.Tiers {
		name := "sample-of-" + tierName
		if len(tier.Namespaces) > 0 {
			name = strings.ReplaceAll(tier.Namespaces[0], "*", "sample")
		}
		if !sampled[tierName] && r.Namespace(name, tier.NamespaceLabels).Tier == tierName {
			owners[name], known[name] = []string{"tiers", tierName}, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: maps.Clone(tier.NamespaceLabels)}}
			metav1.SetMetaDataLabel(&known[name].ObjectMeta, corev1.LabelMetadataName, name)
		}
	}
	return owners
}

// breach is a denial, and the key of podDefaults that brings it about.
type breach struct {
	engine.Violation
	key string
}

// brokenByDefaults takes each key's defaults away from a Pod that has them all, and sees which denials go with them.
func brokenByDefaults(ctx context.Context, rules engine.Engine, mutator engine.Mutator, namespace string) (broken []breach, err error) {
	containers := []any{map[string]any{"name": "app", "image": "example.com/app:1"}}
	bare := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "sample", "namespace": namespace}, "spec": map[string]any{"containers": containers},
	}}
	defaulted, err := mutator.Mutate(ctx, engine.Request{Object: bare})
	if err != nil {
		return nil, err
	}
	with, err := rules.Review(ctx, engine.Request{Object: defaulted})
	if err != nil {
		return nil, err
	}
	for _, key := range apiserver.Lacks(bare, defaulted) {
		pod := defaulted.DeepCopy()
		spec, _ := pod.Object["spec"].(map[string]any)
		if delete(spec, key); key == "containerSecurityContext" {
			spec["containers"] = containers
		}
		without, err := rules.Review(ctx, engine.Request{Object: pod})
		if err != nil {
			return nil, err
		}
		for _, v := range with {
			if v.Action == engine.Deny && !slices.ContainsFunc(without, func(w engine.Violation) bool { return w.Rule == v.Rule && w.Validation == v.Validation }) {
				broken = append(broken, breach{v, key})
			}
		}
	}
	return broken, nil
}
