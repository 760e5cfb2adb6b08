package survey

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/listing"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/workload"
)

// Cluster is where to look.
type Cluster struct {
	Lister *listing.Lister
	// Namespace is the only one to read, unless it is empty.
	Namespace string
	// Release is the name of the tiers' objects.
	Release string
	// Progress hears how far each list has come.
	Progress func(string)
}

// read stops at the first list that fails: figures from a part of a cluster would pass for the whole.
func (c Cluster) read(ctx context.Context, visit func(*manifest.Document) error, resources ...schema.GroupResource) error {
	return manifest.Each(ctx, c.Lister.Source(ctx, c.Namespace, resources...), func(item manifest.Item) error {
		if item.Progress != "" {
			c.Progress(item.Progress)
		}
		d := item.Document
		// A cluster-scoped object belongs to no tenant. Only the Namespaces are asked for by name.
		if d == nil || d.Object.GetNamespace() == "" && d.Object.GetKind() != "Namespace" {
			return item.Problems.Err()
		}
		if err := visit(d); err != nil {
			return d.Error(nil, err.Error(), "")
		}
		return nil
	})
}

// places says where the values put each namespace.
type places struct {
	values *render.Resolved
	known  map[string]render.Namespace
}

func (c Cluster) places(ctx context.Context, values *render.Resolved) (places, error) {
	p := places{values, map[string]render.Namespace{}}
	if c.Namespace != "" && !values.HasLabelledTiers() {
		// A tenant may survey its own namespace without the right to list the others.
		p.of(c.Namespace)
		return p, nil
	}
	return p, c.read(ctx, func(d *manifest.Document) error {
		if name := d.Object.GetName(); c.Namespace == "" || name == c.Namespace {
			p.known[name] = values.Namespace(name, d.Object.GetLabels())
		}
		return nil
	}, schema.GroupResource{Resource: "namespaces"})
}

// of takes a namespace that was made after the list to have no labels.
func (p places) of(name string) render.Namespace {
	if _, known := p.known[name]; !known {
		p.known[name] = p.values.Namespace(name, nil)
	}
	return p.known[name]
}

func workloadResources() []schema.GroupResource {
	var resources []schema.GroupResource
	for _, kind := range workload.Builtin() {
		resources = append(resources, schema.GroupResource{Group: kind.Group, Resource: kind.Resource})
	}
	return resources
}

// Run surveys a cluster. The values may be empty.
func Run(ctx context.Context, cluster Cluster, values *render.Resolved) (*Report, error) {
	places, err := cluster.places(ctx, values)
	if err != nil {
		return nil, err
	}
	t := &tally{places: places, tenants: map[string]*tenantTally{}, tiers: map[string]*tierTally{}, controllers: map[[2]string]string{}}
	t.owners = newOwnerTally(values)
	if err := cluster.read(ctx, t.addQuota, schema.GroupResource{Resource: "resourcequotas"}); err != nil {
		return nil, err
	}
	// ReplicaSets and Jobs stand between a Pod and what people wrote.
	resources := []schema.GroupResource{{Resource: "pods"}, {Group: "apps", Resource: "replicasets"}, {Group: "batch", Resource: "jobs"}}
	for name, namespace := range places.known {
		for entry := range namespace.Quota {
			if charged := apiserver.ChargedTo(entry); !slices.Contains(resources, charged) {
				resources = append(resources, charged)
			}
		}
		if namespace.Tier != "" {
			t.tenant(name).shown = true
		}
	}
	if err := cluster.read(ctx, t.add, resources...); err != nil {
		return nil, err
	}
	report := t.report()
	return report, cluster.addBudgets(ctx, places, report)
}

type tally struct {
	places
	tenants map[string]*tenantTally
	tiers   map[string]*tierTally
	// controllers has, by namespace and KIND/NAME, the controller of what is no Pod.
	controllers map[[2]string]string
	owners      *ownerTally
}

type tenantTally struct {
	shown, hasPods bool
	used           corev1.ResourceList
	// hard and counted are from the cluster's own ResourceQuotas.
	hard, counted corev1.ResourceList
}

func (t *tally) tenant(name string) *tenantTally {
	if t.tenants[name] == nil {
		t.tenants[name] = &tenantTally{used: corev1.ResourceList{}, hard: corev1.ResourceList{}, counted: corev1.ResourceList{}}
	}
	return t.tenants[name]
}

func (t *tally) tier(name string) *tierTally {
	if t.tiers[name] == nil {
		t.tiers[name] = newTierTally()
	}
	return t.tiers[name]
}

func typed[T any](object *unstructured.Unstructured) (*T, error) {
	var value T
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &value); err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	return &value, nil
}

func (t *tally) addQuota(d *manifest.Document) error {
	quota, err := typed[corev1.ResourceQuota](d.Object)
	// A quota with a scope counts only some of the Pods.
	if err != nil || quota.Spec.Scopes != nil || quota.Spec.ScopeSelector != nil {
		return err
	}
	tenant := t.tenant(quota.Namespace)
	for entry, hard := range quota.Spec.Hard {
		if lowest, known := tenant.hard[entry]; !known || hard.Cmp(lowest) < 0 {
			tenant.hard[entry] = hard
		}
	}
	maps.Copy(tenant.counted, quota.Status.Used)
	return nil
}

func (t *tally) add(d *manifest.Document) error {
	object, namespace := d.Object, d.Object.GetNamespace()
	usage, err := apiserver.Usage(object, d.Resource)
	if err != nil {
		return err
	}
	tenant := t.tenant(namespace)
	addTo(tenant.used, usage, 1)

	name := object.GetKind() + "/" + object.GetName()
	owner := name
	if controller := metav1.GetControllerOf(object); controller != nil {
		owner = controller.Kind + "/" + controller.Name
	}
	if object.GetKind() == "ReplicaSet" {
		t.owners.add(object)
	}
	if !apiserver.IsPod(object) {
		if owner != name {
			t.controllers[[2]string{namespace, name}] = owner
		}
		return nil
	}
	tenant.shown, tenant.hasPods = true, true
	if _, runs := usage[corev1.ResourcePods]; !runs {
		return nil
	}
	t.owners.add(object)
	pod, err := typed[corev1.Pod](object)
	if err == nil {
		t.tier(t.of(namespace).Tier).add(pod, owner)
	}
	return err
}

func addTo(sum, more corev1.ResourceList, times int64) {
	for name, amount := range more {
		total, amount := sum[name].DeepCopy(), amount.DeepCopy()
		amount.Mul(times)
		total.Add(amount)
		sum[name] = total
	}
}

func (t *tally) report() *Report {
	report := &Report{Tiers: []Tier{}, Tenants: []Tenant{}, Uncovered: []string{}, UnknownKinds: t.owners.unknown(t.values)}
	members := map[string][]render.Namespace{}
	for _, name := range slices.Sorted(maps.Keys(t.tenants)) {
		tenant, namespace := t.tenants[name], t.of(name)
		if !tenant.shown {
			continue
		}
		pods := int(tenant.used.Pods().Value())
		report.Pods += pods
		report.Tenants = append(report.Tenants, Tenant{name, namespace.Tier, pods, tenant.use(namespace)})
		members[namespace.Tier] = append(members[namespace.Tier], namespace)
		if tenant.hasPods && !t.values.Covers(namespace) {
			report.Uncovered = append(report.Uncovered, name)
		}
	}
	for _, name := range append(slices.Sorted(maps.Keys(t.values.Tiers)), "") {
		if members[name] == nil {
			continue
		}
		tier := t.tier(name).result(name, boundsIn(t.values.Rules, members[name]))
		tier.Namespaces = len(members[name])
		for _, spread := range tier.Resources {
			if h := spread.Holder; h != nil && t.controllers[[2]string{h.Namespace, h.Owner}] != "" {
				h.Owner = t.controllers[[2]string{h.Namespace, h.Owner}]
			}
		}
		report.Tiers = append(report.Tiers, tier)
	}
	return report
}

func (t *tenantTally) use(namespace render.Namespace) []Use {
	quota := namespace.Quota
	if namespace.Tier == "" {
		quota = t.hard
	}
	entries := Headline()
	for _, entry := range slices.Sorted(maps.Keys(quota)) {
		if !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	all := make([]Use, len(entries))
	for i, entry := range entries {
		all[i] = Use{Resource: entry, Used: t.used[entry]}
		// Only what the values' quotas count was listed. For the rest the server has a figure.
		if namespace.Tier == "" && apiserver.ChargedTo(entry).String() != "pods" {
			all[i].Used = t.counted[entry]
		}
		if hard, bounded := quota[entry]; bounded {
			all[i].Hard = &hard
		}
	}
	return all
}
