package survey

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/render"
)

// shape is what a Pod or a template has of the fields that can be defaulted.
type shape struct {
	leaves map[apiserver.Leaf]string
	// holders are the containers' names, and "" for the Pod itself.
	holders []string
}

// family is a template, and the different Pods that were made from it.
type family struct {
	template *shape
	pods     map[string]shape
}

// families are those of one namespace, by the KIND/NAME that has the template.
type families map[string]*family

// add takes a Pod, or a workload with the Pod that its template describes.
func (f families) add(object, pod *unstructured.Unstructured, containers []corev1.Container) {
	s := shape{leaves: apiserver.Leaves(pod), holders: []string{""}}
	for _, container := range containers {
		s.holders = append(s.holders, container.Name)
	}
	name := object.GetKind() + "/" + object.GetName()
	if controller := metav1.GetControllerOf(object); controller != nil && apiserver.IsPod(object) {
		name = controller.Kind + "/" + controller.Name
	}
	if f[name] == nil {
		f[name] = &family{pods: map[string]shape{}}
	}
	if apiserver.IsPod(object) {
		f[name].pods[fmt.Sprint(s)] = s
	} else {
		f[name].template = &s
	}
}

// injected gives the values that something adds to the Pods of these namespaces: each is in every Pod whose template leaves
// that field out. It is nil if there is none.
func injected(namespaces ...families) *render.PodDefaults {
	var pairs [][2]shape
	for _, all := range namespaces {
		for _, f := range all {
			for _, pod := range f.pods {
				if f.template != nil {
					pairs = append(pairs, [2]shape{*f.template, pod})
				}
			}
		}
	}
	found := map[[3]string]string{}
	for _, pair := range pairs {
		for leaf, value := range pair[1].leaves {
			if _, stated := pair[0].leaves[leaf]; !stated && slices.Contains(pair[0].holders, leaf.Container) {
				found[leaf.Path] = value
			}
		}
	}
	for _, pair := range pairs {
		for _, holder := range pair[0].holders {
			maps.DeleteFunc(found, func(path [3]string, value string) bool {
				leaf := apiserver.Leaf{Container: holder, Path: path}
				_, stated := pair[0].leaves[leaf]
				return (holder != "") == (path[0] == "containerSecurityContext") && !stated && pair[1].leaves[leaf] != value
			})
		}
	}
	return nest(found)
}

func nest(leaves map[[3]string]string) *render.PodDefaults {
	if len(leaves) == 0 {
		return nil
	}
	defaults := &render.PodDefaults{}
	var tolerations []string
	for path, text := range leaves {
		if path[0] == "tolerations" {
			tolerations = append(tolerations, text)
			continue
		}
		for _, key := range slices.Backward(path[:]) {
			if key != "" {
				text = fmt.Sprintf("{%q: %s}", key, text)
			}
		}
		// Decoding merges. A server has validated the value, and one that is too new for us is left out.
		_ = json.Unmarshal([]byte(text), defaults)
	}
	slices.Sort(tolerations)
	_ = json.Unmarshal([]byte(`{"tolerations": [`+strings.Join(tolerations, ",")+`]}`), defaults)
	return defaults
}

// proposePodDefaults declares what the cluster's own webhook sets, unless the values have podDefaults already. A tier gets what
// holds in all of its namespaces, and a tenant what holds in its own.
func (n *needs) proposePodDefaults(s *starter) {
	if n.values.HasPodDefaults() {
		return
	}
	for _, tier := range s.Tiers {
		var all []families
		for _, name := range tier.members {
			all = append(all, n.byNamespace[name].families)
		}
		tier.PodDefaults = injected(all...)
		s.Proposed = s.Proposed || tier.PodDefaults != nil
	}
	for i, tenant := range s.Tenants {
		if need := n.byNamespace[tenant.Name]; need != nil {
			s.Tenants[i].PodDefaults = injected(need.families)
			s.Proposed = s.Proposed || s.Tenants[i].PodDefaults != nil
		}
	}
	if s.Proposed {
		s.Create.PodDefaults = render.SetByWebhook
	}
}

// OwnPodDefaults gives a tenant's, unless they are its tier's.
func (s starter) OwnPodDefaults(tenant starterTenant) *render.PodDefaults {
	for _, tier := range s.Tiers {
		if tier.Name == tenant.Tier && reflect.DeepEqual(tier.PodDefaults, tenant.PodDefaults) {
			return nil
		}
	}
	return tenant.PodDefaults
}
