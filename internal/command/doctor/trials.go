package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apiserver/pkg/admission"

	"github.com/lockstep/lockstep/internal/command/doctor/canary"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/render"
)

const (
	// maxTrials bounds the dry runs of each sort for one rule, and maxNamespaces where they go.
	maxTrials, maxNamespaces = 12, 4
	// maxStored bounds the objects that are read to find one whose change the rule refuses.
	maxStored = 200
)

// trial is a canary whose verdict the rendered rules have given offline.
type trial struct {
	request engine.Request
	// messages are the rule's own, and others has a rule's name for each denial that another rule adds.
	messages, others []string
}

func (t trial) String() string {
	o := t.request.Object
	if t.request.OldObject != nil {
		return "a change to " + identity(o)
	}
	return strings.TrimSuffix(fmt.Sprintf("a canary %s in %s", o.GetKind(), o.GetNamespace()), " in ")
}

type trials struct{ refuse, admit []trial }

// origin is what canaries are made from.
type origin struct {
	namespace string
	// object is nil, a stored object, or a blank one of the rule's kind.
	object *unstructured.Unstructured
	// update is set for a stored object.
	update *servedResource
}

// trials makes the rule's canaries, those that trip no other rule first, or says what keeps it from being proved.
func (e *exam) trials(ctx context.Context, r rule, namespaces []string, needs []need) (all trials, obstacle string, err error) {
	switch {
	case r.Action == engine.Audit:
		return all, "an audit leaves no trace in the answer to a request, so no canary can show the rule at work", nil
	case r.canaries == nil:
		return all, fmt.Sprintf("the policy %s has no canaries.yaml", r.Policy), nil
	}
	origins, obstacle, err := e.origins(ctx, r, namespaces, needs)
	if err != nil {
		return all, "", err
	}
	for _, from := range origins {
		if len(all.refuse) >= maxTrials {
			break
		}
		refuse, err := e.hatch(ctx, r, from, needs, true)
		if err != nil {
			return all, "", err
		}
		if len(refuse) == 0 {
			continue
		}
		admit, err := e.hatch(ctx, r, from, needs, false)
		if err != nil {
			return all, "", err
		}
		all.refuse = append(all.refuse, refuse...)
		all.admit = append(all.admit, admit...)
	}
	switch {
	case len(all.refuse) == 0:
		return all, cmp.Or(obstacle, "none of the policy's canaries breaks the rule with these parameters"), nil
	case len(all.admit) == 0:
		return all, "each of the policy's canaries breaks the rule with these parameters, so none can show that it admits anything", nil
	}
	asCaller := all.refuse[0].request
	asCaller.User = e.caller
	if t, err := e.judge(ctx, r, asCaller); e.caller.Username != "" && err == nil && len(t.messages) == 0 {
		return all, fmt.Sprintf("the rule exempts you (%s); pass --as with a user who is not exempt", e.caller.Username), nil
	}
	return trials{best(all.refuse), best(all.admit)}, "", nil
}

func best(trials []trial) []trial {
	slices.SortStableFunc(trials, func(a, b trial) int { return len(a.others) - len(b.others) })
	return trials[:min(len(trials), maxTrials)]
}

// origins also says why there may be no canary among them.
func (e *exam) origins(ctx context.Context, r rule, namespaces []string, needs []need) (origins []origin, obstacle string, err error) {
	few := namespaces[:min(len(namespaces), maxNamespaces)]
	if len(few) == 0 {
		obstacle = "none of the rule's namespaces exists"
	}
	if !r.canaries.FromStored {
		for _, namespace := range few {
			origins = append(origins, origin{namespace: namespace})
		}
		return origins, obstacle, nil
	}

	var seen []string
	for _, n := range needs {
		// One version of each resource is enough. A Scale is made by the server, so no canary is a change to one.
		if n.kind == "Scale" || slices.Contains(seen, fmt.Sprint(n.operation, n.servedResource)) {
			continue
		}
		seen = append(seen, fmt.Sprint(n.operation, n.servedResource))
		places := few
		if !n.namespaced {
			places = []string{""}
		}
		switch {
		// No server takes a blank Pod.
		case n.operation == admission.Create && n.subresource == "" && n.kind != "Pod":
			blank := &unstructured.Unstructured{}
			blank.SetGroupVersionKind(n.resource.GroupVersion().WithKind(n.kind))
			for _, namespace := range places {
				origins = append(origins, origin{namespace: namespace, object: blank})
			}
		case n.operation == admission.Update:
			if n.namespaced && len(namespaces) > len(few) {
				places = append(slices.Clone(few), metav1.NamespaceAll)
			}
			stored, forbidden, err := e.stored(ctx, r, n.servedResource, places)
			if err != nil {
				return nil, "", err
			}
			// A stored object is sure to be valid, and a blank one is not.
			origins = append(stored, origins...)
			obstacle = cmp.Or(obstacle, forbidden, fmt.Sprintf("the cluster has no %s with a change that the rule would refuse", n.kind))
		}
	}
	return origins, obstacle, nil
}

func (e *exam) stored(ctx context.Context, r rule, s servedResource, namespaces []string) (origins []origin, forbidden string, err error) {
	for _, namespace := range namespaces {
		list, err := e.client.Dynamic.Resource(s.resource).Namespace(namespace).List(ctx, metav1.ListOptions{Limit: maxStored})
		if action := kube.Unauthorized(err); action != "" {
			forbidden = "you may not " + action
			continue
		}
		if apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return nil, "", fmt.Errorf("cannot list %s: %w", s, e.client.Explain(err))
		}
		for i := range list.Items {
			if o := &list.Items[i]; o.GetDeletionTimestamp() == nil && (!s.namespaced || e.covers(r, o.GetNamespace())) {
				origins = append(origins, origin{namespace: o.GetNamespace(), object: o, update: &s})
			}
		}
	}
	return origins, forbidden, nil
}

// hatch makes the canaries that break the rule, or those that keep it.
func (e *exam) hatch(ctx context.Context, r rule, from origin, needs []need, breaks bool) ([]trial, error) {
	objects := r.canaries.Admit
	if breaks {
		objects = r.canaries.Refuse
	}
	made, err := objects(canary.Input{Params: r.params, Quota: e.quota(from.namespace), Namespace: from.namespace, Kinds: blanks(r, needs), Object: from.object})
	if err != nil {
		return nil, fmt.Errorf("%w (in the canaries of rule %s)", err, r.Name)
	}
	var trials []trial
	for _, o := range made {
		request := engine.Request{Object: o, User: authenticationv1.UserInfo{Username: "lockstep-canary"}}
		if from.update != nil {
			request.OldObject, request.Resource, request.SubResource = from.object, from.update.resource, from.update.subresource
		} else if i := slices.IndexFunc(needs, func(n need) bool {
			return n.subresource == "" && n.resource.GroupVersion().WithKind(n.kind) == o.GroupVersionKind()
		}); i >= 0 {
			request.Resource = needs[i].resource
			o.SetName(cmp.Or(o.GetName(), "lockstep-canary"))
			if needs[i].namespaced {
				o.SetNamespace(from.namespace)
			}
		} else {
			continue
		}
		if len(r.Labels) > 0 {
			labels := map[string]string{}
			maps.Copy(labels, o.GetLabels())
			maps.Copy(labels, r.Labels)
			o.SetLabels(labels)
		}
		appeased, err := e.appease(ctx, r, request, breaks)
		if err != nil {
			return nil, err
		}
		trials = append(trials, appeased...)
	}
	return trials, nil
}

// blanks has an object with nothing but its kind, for each kind that the rule lists and the cluster serves.
func blanks(r rule, needs []need) []map[string]any {
	all := []map[string]any{}
	for _, n := range needs {
		if n.operation == admission.Create && slices.ContainsFunc(r.Kinds, func(k render.Kind) bool { return k.Kind.Kind == n.kind && k.PodTemplate == nil }) {
			all = append(all, map[string]any{"apiVersion": n.resource.GroupVersion().String(), "kind": n.kind})
		}
	}
	return all
}
