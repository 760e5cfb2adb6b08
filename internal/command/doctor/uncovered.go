package doctor

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lockstep/lockstep/internal/kube"
)

// uncovered names the namespaces that have Pods, and no rule that judges Pods. The gaps say what could not be seen.
func (e *exam) uncovered(ctx context.Context) (names, gaps []string, err error) {
	if e.namespaces.forbidden != "" {
		return nil, []string{"not checked: which namespaces no rule covers, because you may not " + e.namespaces.forbidden}, nil
	}
	var hidden []string
	for _, namespace := range e.namespaces.objects {
		name := namespace.GetName()
		if e.plan.bundle.Covers(e.place(name)) {
			continue
		}
		pods, err := e.client.Typed.CoreV1().Pods(name).List(ctx, metav1.ListOptions{Limit: 1})
		switch {
		case kube.Unauthorized(err) != "":
			hidden = append(hidden, name)
		case err != nil:
			return nil, nil, fmt.Errorf("cannot list the Pods of %s: %w", name, e.client.Explain(err))
		case len(pods.Items) > 0:
			names = append(names, name)
		}
	}
	if len(hidden) > 0 {
		gaps = []string{"not checked: whether Pods run with no rule, because you may not list pods in " + some(hidden)}
	}
	slices.Sort(names)
	return names, gaps, nil
}
