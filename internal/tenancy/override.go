package tenancy

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/render"
)

// Override is another tool's ResourceQuota or LimitRange that takes effect in place of what the values give a namespace.
type Override struct {
	Namespace string `json:"namespace"`
	Kind      Kind   `json:"kind"`
	Name      string `json:"name"`
	Effect    string `json:"effect"`
}

func (o Override) String() string {
	return fmt.Sprintf("the %s %s in %s overrides the values: it %s; remove it, or make the two agree", o.Kind, o.Name, o.Namespace, o.Effect)
}

// Overrides looks in one namespace or, with "", in all. place says where the values put a namespace.
func Overrides(ctx context.Context, lister *listing.Lister, release, namespace string, place func(string) render.Namespace) ([]Override, error) {
	found := []Override{}
	for _, kind := range []Kind{ResourceQuota, LimitRange} {
		err := each(ctx, lister, namespace, kind.Resource().GroupResource(), func(u *unstructured.Unstructured) error {
			typed, ours := kind.New(), place(u.GetNamespace())
			if ours.Tier == "" || u.GetName() == release && ownerOf(u) != Stranger {
				return nil
			}
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, typed); err != nil {
				return err
			}
			var effects []string
			switch typed := typed.(type) {
			case *corev1.ResourceQuota:
				effects = lowerCaps(typed.Spec, ours.Quota)
			case *corev1.LimitRange:
				effects = otherDefaults(typed.Spec, ours.ContainerDefaults)
			}
			if effects != nil {
				found = append(found, Override{u.GetNamespace(), kind, u.GetName(), strings.Join(effects, ", and ")})
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// lowerCaps relies on Kubernetes enforcing every quota of a namespace, so that the lowest wins.
func lowerCaps(theirs corev1.ResourceQuotaSpec, ours corev1.ResourceList) (effects []string) {
	scope := ""
	if theirs.Scopes != nil || theirs.ScopeSelector != nil {
		scope = " for the Pods in its scope"
	}
	for _, entry := range entries(ours) {
		if _, amount, found := amountOf(theirs.Hard, entry); found && amount.Cmp(ours[entry]) < 0 {
			effects = append(effects, fmt.Sprintf("caps %s at %s%s, below %s", entry, &amount, scope, ours.Name(entry, "")))
		}
	}
	return effects
}

// otherDefaults counts any default that differs, since Kubernetes does not say which of two LimitRanges comes first.
func otherDefaults(theirs corev1.LimitRangeSpec, ours render.Defaults) (effects []string) {
	for _, item := range theirs.Limits {
		if item.Type != corev1.LimitTypeContainer {
			continue
		}
		compare := func(side string, our, their corev1.ResourceList) {
			for _, name := range entries(our) {
				amount := our[name]
				most, hasMost := item.Max[name]
				least, hasLeast := item.Min[name]
				other, hasOther := their[name]
				switch {
				case hasMost && amount.Cmp(most) > 0, hasLeast && amount.Cmp(least) < 0:
					effects = append(effects, fmt.Sprintf("refuses the default %s %s of %s", name, side, &amount))
				case hasOther && other.Cmp(amount) != 0:
					effects = append(effects, fmt.Sprintf("may set the %s %s to %s in place of %s", name, side, &other, &amount))
				}
			}
		}
		compare("limit", ours.Limits, item.Default)
		compare("request", ours.Requests, item.DefaultRequest)
	}
	return effects
}
