package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/wildcard"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/tenancy"
)

// place says where the values put a namespace. One that cannot be seen has no labels.
func (e *exam) place(name string) render.Namespace {
	return e.plan.bundle.Namespace(name, e.labels[name])
}

func (e *exam) covers(r rule, namespace string) bool { return r.AppliesIn(e.place(namespace)) }

// quota is empty for a namespace that is in no tier.
func (e *exam) quota(namespace string) map[string]string {
	hard := map[string]string{}
	for key, amount := range e.place(namespace).Quota {
		hard[string(key)] = amount.String()
	}
	return hard
}

// tierFaults names the namespaces that lack their tier's quota, defaults or NetworkPolicy, and those that two tiers claim.
func (e *exam) tierFaults(ctx context.Context, grants map[string]tenancy.Grant) ([]string, error) {
	if e.namespaces.forbidden != "" && len(e.plan.bundle.Tiers) > 0 {
		return []string{"not checked: the tiers' quotas and defaults, because you may not " + e.namespaces.forbidden}, nil
	}
	var faults []string
	var unlisted []*unstructured.Unstructured
	active, contested := map[string]bool{}, map[string][]string{}
	for _, namespace := range e.namespaces.objects {
		place := e.place(namespace.GetName())
		active[place.Name] = namespace.GetDeletionTimestamp() == nil
		if !active[place.Name] || place.Tier == "" || place.By == render.Listed {
			continue
		}
		objects, err := e.plan.bundle.TenantObjects(place, e.release)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			grants[place.Name].Limit(object)
		}
		unlisted = append(unlisted, objects...)
		if tiers := e.claimants(place.Name); place.By == render.ByPattern && len(tiers) > 1 {
			names := strings.Join(tiers, " and ")
			contested[names] = append(contested[names], place.Name)
		}
	}
	for _, tiers := range slices.Sorted(maps.Keys(contested)) {
		faults = append(faults, fmt.Sprintf("two tiers: the patterns of %s claim %s; narrow a pattern, or list the namespace under tenants", tiers, some(contested[tiers])))
	}

	for _, each := range []tenancy.Kind{tenancy.ResourceQuota, tenancy.LimitRange, tenancy.NetworkPolicy} {
		kind := string(each)
		other := func(o *unstructured.Unstructured) bool { return o.GetKind() != kind || !active[o.GetNamespace()] }
		byHelm, bySync := slices.DeleteFunc(slices.Clone(e.rendered), other), slices.DeleteFunc(slices.Clone(unlisted), other)
		if len(byHelm)+len(bySync) == 0 {
			continue
		}
		var installed listing
		if err := installed.add(ctx, e.client, each.Resource(), "", ""); err != nil {
			return nil, err
		}
		if installed.forbidden != "" {
			faults = append(faults, fmt.Sprintf("not checked: each tier's %s, because you may not %s", kind, installed.forbidden))
			continue
		}
		faults = slices.Concat(faults,
			tenantFaults(kind, byHelm, installed.objects, "install these values"),
			tenantFaults(kind, bySync, installed.objects, "run `lockstep sync`"))
	}
	return faults, nil
}

// claimants lists the tiers that have a pattern for the namespace.
func (e *exam) claimants(namespace string) (tiers []string) {
	for name, tier := range e.plan.bundle.Tiers {
		if slices.ContainsFunc(tier.Namespaces, func(pattern string) bool { return wildcard.Wildcard(pattern).Matches(namespace) }) {
			tiers = append(tiers, name)
		}
	}
	slices.Sort(tiers)
	return tiers
}

func tenantFaults(kind string, rendered, installed []*unstructured.Unstructured, fix string) []string {
	stored := map[string]*unstructured.Unstructured{}
	for _, o := range installed {
		stored[identity(o)] = o
	}
	var missing, different, faults []string
	for _, want := range rendered {
		if got := stored[identity(want)]; got == nil {
			missing = append(missing, want.GetNamespace())
		} else if difference(want, got) != "" {
			different = append(different, want.GetNamespace())
		}
	}
	if missing != nil {
		faults = append(faults, fmt.Sprintf("not installed: the %s of %s; %s", kind, some(missing), fix))
	}
	if different != nil {
		faults = append(faults, fmt.Sprintf("different from the values: the %s of %s; %s", kind, some(different), fix))
	}
	return faults
}
