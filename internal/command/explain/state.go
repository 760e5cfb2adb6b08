package explain

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/engine"
)

const (
	quotaKind = "ResourceQuota"
	claimKind = "PersistentVolumeClaim"
)

// State is what is known of a cluster.
type State struct {
	decoder     *apiserver.Decoder
	workloads   apiserver.Workloads
	environment apiserver.Environment
	quotas      map[string]map[string]quotaVersions // by namespace and name
	ranges      map[string]map[string]limitRange
	claims      map[types.NamespacedName]bool
	stored      map[workloadName]*unstructured.Unstructured // the workloads that exist
	complete    map[string]bool                             // kinds of which every object is known
	gaps        []gap

	// admission is nil unless there are rules or Pod defaults.
	admission  *admission
	namespaces engine.Namespaces
}

// gap is input that could not be read.
type gap struct {
	kind, namespace string // "" if it could have held any
	source, reason  string
}

func (g gap) covers(kind, namespace string) bool {
	return (g.kind == "" || g.kind == kind) && (g.namespace == "" || g.namespace == namespace)
}

func constrainingKinds() []schema.GroupVersionKind {
	return append(apiserver.EnvironmentKinds(), corev1.SchemeGroupVersion.WithKind(quotaKind), corev1.SchemeGroupVersion.WithKind(claimKind))
}

func constrains(u *unstructured.Unstructured) bool {
	return slices.Contains(constrainingKinds(), u.GroupVersionKind())
}

// NewState returns an empty State.
func NewState(decoder *apiserver.Decoder, workloads apiserver.Workloads) *State {
	return &State{
		decoder: decoder, workloads: workloads,
		quotas: map[string]map[string]quotaVersions{}, ranges: map[string]map[string]limitRange{},
		claims: map[types.NamespacedName]bool{}, complete: map[string]bool{},
		stored: map[workloadName]*unstructured.Unstructured{}, namespaces: engine.Namespaces{},
	}
}

// Add takes in a decoded quota, LimitRange, class, claim or stored workload, with what decoding it found. It ignores the rest.
func (s *State) Add(u *unstructured.Unstructured, problems []apiserver.Problem) {
	if _, makesPods := s.workloads[u.GroupVersionKind().GroupKind()]; makesPods && u.GetUID() != "" {
		s.stored[nameOf(u)] = u
	}
	if !constrains(u) {
		return
	}
	kind := u.GetKind()
	if kind == claimKind {
		s.claims[types.NamespacedName{Namespace: u.GetNamespace(), Name: u.GetName()}] = true
		return
	}
	unparsable := func(text string) {
		s.gaps = append(s.gaps, gap{kind, u.GetNamespace(), kind + "/" + u.GetName(), "unparsable value: " + text})
	}
	unreadable := map[corev1.ResourceName]string{}
	for _, p := range problems {
		switch {
		case p.Fault == apiserver.UnknownField:
		case p.Fault == apiserver.BadQuantity && kind != apiserver.RuntimeClass:
			unreadable[corev1.ResourceName(p.Path[len(p.Path)-1])] = "unparsable value: " + p.Text
		default:
			unparsable(p.Text)
			return
		}
	}
	var err error
	switch kind {
	case quotaKind:
		err = s.addQuota(u, unreadable)
	case apiserver.LimitRange:
		r := limitRange{unreadable: unreadable}
		if err = fromUnstructured(u, &r.LimitRange); err == nil {
			put(s.ranges, r.Namespace, r.Name, r)
		}
	case apiserver.PriorityClass:
		// Every cluster has this one and nobody writes it down, so it marks a dump of them all.
		s.complete[kind] = s.complete[kind] || u.GetName() == "system-node-critical"
	}
	if err != nil {
		unparsable(err.Error())
		return
	}
	s.environment.Add(u)
}

func (s *State) addQuota(u *unstructured.Unstructured, unreadable map[corev1.ResourceName]string) error {
	q := &quotaObject{unreadable: unreadable}
	if err := fromUnstructured(u, &q.ResourceQuota); err != nil {
		return err
	}
	versions := s.quotas[q.Namespace][q.Name]
	if q.UID != "" || q.ResourceVersion != "" || len(q.Status.Hard)+len(q.Status.Used) > 0 {
		versions.stored = q
	} else {
		versions.declared = q
	}
	put(s.quotas, q.Namespace, q.Name, versions)
	return nil
}

// Complete records that every object of a kind has been added.
func (s *State) Complete(kind string) { s.complete[kind] = true }

// Gap records input that could not be read whole. The kind is that of the objects in it, or "" if that is unknown.
func (s *State) Gap(kind, source, reason string) {
	s.gaps = append(s.gaps, gap{kind, "", source, reason})
}

func (s *State) hasGap(kind, namespace string) bool {
	return slices.ContainsFunc(s.gaps, func(g gap) bool { return g.covers(kind, namespace) })
}

func (s *State) knowsAll(kind string) bool { return s.complete[kind] && !s.hasGap(kind, "") }

func fromUnstructured[T any](u *unstructured.Unstructured, out *T) error {
	return runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, out)
}

func put[T any](index map[string]map[string]T, namespace, name string, value T) {
	if index[namespace] == nil {
		index[namespace] = map[string]T{}
	}
	index[namespace][name] = value
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
