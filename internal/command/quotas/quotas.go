// Package quotas is `lockstep quotas`: the ResourceQuotas and LimitRanges that Helm cannot make, because it does not know
// the namespaces.
package quotas

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/render"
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
	found := map[string]render.Namespace{}
	err = manifest.Each(ctx, lister.Source(ctx, "", schema.GroupResource{Resource: "namespaces"}), func(item manifest.Item) error {
		if d := item.Document; d != nil && d.Object.GetDeletionTimestamp() == nil {
			found[d.Object.GetName()] = values.Namespace(d.Object.GetName(), d.Object.GetLabels())
		}
		return item.Problems.Err()
	})
	if err != nil {
		return nil, nil, err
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
		for _, object := range objects {
			text, err := yaml.Marshal(object.Object)
			if err != nil {
				return nil, nil, err
			}
			stream = append(append(stream, "---\n"...), text...)
		}
	}
	return stream, notes, nil
}
