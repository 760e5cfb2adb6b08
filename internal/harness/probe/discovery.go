package probe

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/kube"
)

// servedGroups reads the list of groups alone, so that one broken aggregated API does not spoil the answer.
func servedGroups(ctx context.Context, client *kube.Client) (map[string]bool, error) {
	var list metav1.APIGroupList
	if err := client.Typed.Discovery().RESTClient().Get().AbsPath("/apis").Do(ctx).Into(&list); err != nil {
		return nil, err
	}
	groups := map[string]bool{}
	for _, g := range list.Groups {
		groups[g.Name] = true
	}
	return groups, nil
}

func group(name string) method {
	return func(_ context.Context, p *prober) (Answer, error) {
		return found(p.groups[name], Discovery), p.groupsErr
	}
}

func podSubresource(name string) method {
	return func(ctx context.Context, p *prober) (Answer, error) {
		served, err := p.serves(ctx, corev1.SchemeGroupVersion, "pods/"+name)
		return found(served, Discovery), err
	}
}

func (p *prober) serves(ctx context.Context, gv schema.GroupVersion, resource string) (bool, error) {
	resources, err := p.client.Resources(ctx, gv)
	return slices.ContainsFunc(resources, func(r metav1.APIResource) bool { return r.Name == resource }), err
}
