package doctor

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/render"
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

// tierGaps names the namespaces that are in a tier by pattern or label, and lack what `lockstep quotas` gives them.
func (e *exam) tierGaps(ctx context.Context) ([]string, error) {
	var wanted []*unstructured.Unstructured
	for _, namespace := range e.namespaces.objects {
		if place := e.place(namespace.GetName()); place.Tier != "" && place.By != render.Listed && namespace.GetDeletionTimestamp() == nil {
			objects, err := e.plan.bundle.TenantObjects(place, e.release)
			if err != nil {
				return nil, err
			}
			wanted = append(wanted, objects...)
		}
	}
	var gaps []string
	for kind, resource := range map[string]string{"ResourceQuota": "resourcequotas", "LimitRange": "limitranges"} {
		rendered := slices.DeleteFunc(slices.Clone(wanted), func(o *unstructured.Unstructured) bool { return o.GetKind() != kind })
		if len(rendered) == 0 {
			continue
		}
		var installed listing
		if err := installed.add(ctx, e.client, schema.GroupVersionResource{Version: "v1", Resource: resource}, "", ""); err != nil {
			return nil, err
		}
		if installed.forbidden != "" {
			gaps = append(gaps, fmt.Sprintf("not checked: the tiers' %ss, because you may not %s", kind, installed.forbidden))
			continue
		}
		for _, gap := range tenantGaps(kind, rendered, installed.objects) {
			gaps = append(gaps, gap+"; apply what `lockstep quotas` prints")
		}
	}
	slices.Sort(gaps)
	return gaps, nil
}
