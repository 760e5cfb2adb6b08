// Package quotas is `lockstep quotas`: it prints the objects that `lockstep sync` would give each namespace.
package quotas

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/tenancy"
)

// Options say which objects are wanted.
type Options struct {
	Release string
	// Namespace is the only one to print, unless it is empty.
	Namespace string
	// Unlisted leaves out the tenants that the chart serves.
	Unlisted bool
}

// Manifests gives the objects as one YAML stream. The notes name what was left out because it could not be applied.
func Manifests(ctx context.Context, lister *listing.Lister, values *render.Resolved, o Options) (stream []byte, notes diag.List, err error) {
	var kinds []tenancy.Kind
	if len(values.Budgets) > 0 {
		kinds = append(kinds, tenancy.ResourceQuota)
	}
	state, err := tenancy.Read(ctx, lister, o.Release, "", kinds...)
	if err != nil {
		return nil, nil, err
	}
	grants := tenancy.Share(values, state).Grants
	found := map[string]render.Namespace{}
	for name, namespace := range state.Namespaces {
		if !namespace.Ending {
			found[name] = values.Namespace(name, namespace.Labels)
		}
	}
	if _, exists := found[o.Namespace]; o.Namespace != "" && !exists {
		return nil, nil, fmt.Errorf("the namespace %s does not exist, or is being deleted", o.Namespace)
	}
	for _, name := range slices.Sorted(maps.Keys(values.Tenants)) {
		if _, exists := found[name]; !exists && !o.Unlisted && o.Namespace == "" {
			notes.Add(diag.Pos{}, fmt.Sprintf("the tenant %s is left out: its namespace does not exist, or is being deleted", name), "")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		namespace := found[name]
		if namespace.Tier == "" || o.Unlisted && namespace.By == render.Listed || o.Namespace != "" && name != o.Namespace {
			continue
		}
		objects, err := values.TenantObjects(namespace, o.Release)
		if err != nil {
			return nil, nil, err
		}
		if reason := grants[name].Reason; reason != "" {
			notes.Add(diag.Pos{}, fmt.Sprintf("%s does not get its tier's quota: %s", name, reason), "")
		}
		for _, object := range objects {
			grants[name].Limit(object)
			text, err := yaml.Marshal(object.Object)
			if err != nil {
				return nil, nil, err
			}
			stream = append(append(stream, "---\n"...), text...)
		}
	}
	return stream, notes, nil
}
