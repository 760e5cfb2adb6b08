package check

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/render"
)

// Effects are what the values' quotas and defaults would do to a cluster. No action softens them, and they are given even
// while `create` holds the objects back: that is when someone wants to know.
type Effects struct {
	OverQuota []OverQuota `json:"overQuota"`
	Defaulted []Defaulted `json:"defaulted"`

	Waiting         []Waiting  `json:"waiting"`
	NetworkPolicies []Isolated `json:"networkPolicies"`
}

// OverQuota is an entry of a tenant's quota that the tenant exceeds already, or will as its Pods are replaced.
type OverQuota struct {
	Namespace string `json:"namespace"`
	Resource  string `json:"resource"`
	Used      string `json:"used"`
	Hard      string `json:"hard"`
	// Projected is the use once the Pods have their new defaults. It is set only if Used is within the quota.
	Projected string `json:"projected,omitempty"`
	// Cluster is set only among several.
	Cluster string `json:"cluster,omitempty"`
}

// Defaulted is a container that its next Pod would give a new request or limit, or a workload whose next Pod the
// podDefaults would change.
type Defaulted struct {
	Namespace string `json:"namespace"`
	Owner     string `json:"owner"` // KIND/NAME of the topmost workload
	Container string `json:"container"`
	// PodDefaults is set in place of Container. It has the keys under which the Pod changes, with commas between.
	PodDefaults string `json:"podDefaults,omitempty"`
	// Cluster is set only among several.
	Cluster string `json:"cluster,omitempty"`
}

// share is what one live object adds to the Effects.
type share struct {
	usage, next corev1.ResourceList // of the object and of its replacement, and only what the quota bounds
	defaulted   []string
	podKeys     []string
}

// newDefault is a container of an object, or of a controller's Pods.
type newDefault struct {
	member
	container string
}

// tally adds up the shares. Only shareOf may be called from several goroutines.
type tally struct {
	*Checker
	today                       apiserver.Environment // with the LimitRanges of the release that is installed
	todayMutators, nextMutators mutators

	used, next sums
	defaulted  map[newDefault]bool
	podKeys    map[member][]string
	omitters   map[string]*Subject // by rule, the first workload that passes although its Pods would not
}

// sums are by namespace.
type sums map[string]corev1.ResourceList

func (s sums) add(namespace string, usage corev1.ResourceList) {
	for entry, amount := range usage {
		if s[namespace] == nil {
			s[namespace] = corev1.ResourceList{}
		}
		sum := s[namespace][entry]
		sum.Add(amount)
		s[namespace][entry] = sum
	}
}

func newTally(c *Checker) *tally {
	return &tally{
		Checker: c, today: apiserver.Environment{Release: c.environment.Release},
		used: sums{}, next: sums{}, defaulted: map[newDefault]bool{}, podKeys: map[member][]string{}, omitters: map[string]*Subject{},
	}
}

func hasDefaults(allowance render.Allowance) bool {
	return len(allowance.ContainerDefaults.Requests)+len(allowance.ContainerDefaults.Limits) > 0
}

// allowances lists those of one namespace or, with "", all that a namespace can have.
func (c *Checker) allowances(only string) []render.Allowance {
	if only != "" {
		return []render.Allowance{c.namespace(only).Allowance}
	}
	var allowances []render.Allowance
	for _, tenant := range c.bundle.Tenants {
		allowances = append(allowances, tenant.Allowance)
	}
	for _, tier := range c.bundle.Tiers {
		if len(tier.Namespaces)+len(tier.NamespaceLabels) > 0 {
			allowances = append(allowances, tier.Allowance)
		}
	}
	return allowances
}

// with adds the resources that the quotas count, and those that the defaults would change, in one namespace or in all.
func (t *tally) with(resources []schema.GroupResource, only string) []schema.GroupResource {
	makers := append(t.makers(), schema.GroupResource{Resource: "pods"})
	for _, allowance := range t.allowances(only) {
		for entry := range allowance.Quota {
			resources = including(resources, apiserver.ChargedTo(entry))
		}
		if hasDefaults(allowance) || allowance.PodDefaults != nil {
			resources = including(resources, makers...)
		}
	}
	return resources
}

func (t *tally) shareOf(ctx context.Context, d *manifest.Document) (s share, err error) {
	object := d.Object
	namespace := t.namespace(object.GetNamespace())
	if namespace.Name == "" || namespace.By == "" {
		return s, nil
	}
	if hasDefaults(namespace.Allowance) && !over(object) {
		s.defaulted = t.newlyDefaulted(object, namespace.ContainerDefaults)
	}
	if namespace.PodDefaults != nil && !over(object) {
		if s.podKeys, err = t.newPodDefaults(ctx, object); err != nil {
			return s, err
		}
	}
	bounded := func(object *unstructured.Unstructured) (corev1.ResourceList, error) {
		usage, err := apiserver.Usage(object, d.Resource)
		maps.DeleteFunc(usage, func(entry corev1.ResourceName, _ resource.Quantity) bool {
			_, bounded := namespace.Quota[entry]
			return !bounded
		})
		return usage, err
	}
	s.usage, err = bounded(object)
	if s.next = s.usage; err == nil && len(s.defaulted)+len(s.podKeys) > 0 && apiserver.IsPod(object) {
		next := object.DeepCopy()
		t.decoder.Decode(next) // newlyDefaulted has found nothing wrong with it
		apiserver.Replace(next)
		if next, err = t.nextMutators.apply(ctx, next); err != nil {
			return s, err
		}
		t.environment.Admit(next)
		s.next, err = bounded(t.underQuota(next, namespace))
	}
	return s, err
}

// newlyDefaulted compares a running Pod, or the one that a workload would make today, with the one that comes next.
func (t *tally) newlyDefaulted(object *unstructured.Unstructured, defaults render.Defaults) []string {
	now := object.DeepCopy()
	if !apiserver.IsPod(object) {
		workload, makesPods := t.workloads[object.GroupVersionKind().GroupKind()]
		if !makesPods {
			return nil
		}
		now = workload.Pod(object)
	}
	if now == nil || slices.ContainsFunc(t.decoder.Decode(now), apiserver.Problem.Refuses) {
		return nil
	}
	next := now.DeepCopy()
	if apiserver.Replace(next); !apiserver.IsPod(object) {
		t.today.Admit(now)
	}
	t.environment.Admit(next)
	// The environment lacks these while `create` holds the LimitRange back.
	asDefaults(defaults).Apply(next)
	return apiserver.NewlyDefaulted(now, next)
}

func asDefaults(defaults render.Defaults) apiserver.ContainerDefaults {
	return apiserver.ContainerDefaults{Requests: asFields(defaults.Requests), Limits: asFields(defaults.Limits)}
}

func asFields(list corev1.ResourceList) map[string]any {
	fields := map[string]any{}
	for name, amount := range list {
		fields[string(name)] = amount.String()
	}
	return fields
}

func (t *tally) noteOmissions(r Result) {
	for _, v := range r.Violations {
		if v.Via == "Pod" && t.omitters[v.Rule] == nil && !slices.ContainsFunc(r.Violations, func(own Violation) bool { return own.Via == "" && own.Rule == v.Rule }) {
			t.omitters[v.Rule] = r.Subject
		}
	}
}

func (t *tally) add(l link, s share) {
	t.used.add(l.namespace, s.usage)
	t.next.add(l.namespace, s.next)
	if m := (member{l.namespace, cmp.Or(l.controller, l.name)}); len(s.podKeys) > 0 {
		t.podKeys[m] = append(t.podKeys[m], s.podKeys...)
	}
	for _, container := range s.defaulted {
		t.defaulted[newDefault{member{l.namespace, cmp.Or(l.controller, l.name)}, container}] = true
	}
}

func (t *tally) effects(controllers owners) *Effects {
	effects := &Effects{OverQuota: []OverQuota{}, Defaulted: []Defaulted{}}
	for _, namespace := range slices.Sorted(maps.Keys(t.next)) {
		quota := t.namespace(namespace).Quota
		for _, entry := range slices.Sorted(maps.Keys(quota)) {
			used, next, hard := t.used[namespace][entry], t.next[namespace][entry], quota[entry]
			over := OverQuota{Namespace: namespace, Resource: string(entry), Used: used.String(), Hard: hard.String()}
			if used.Cmp(hard) > 0 {
				effects.OverQuota = append(effects.OverQuota, over)
			} else if over.Projected = next.String(); next.Cmp(hard) > 0 {
				effects.OverQuota = append(effects.OverQuota, over)
			}
		}
	}
	for d := range t.defaulted {
		owner, _ := controllers.top(link{member: d.member, controller: controllers[d.member]})
		effects.Defaulted = append(effects.Defaulted, Defaulted{Namespace: d.namespace, Owner: owner, Container: d.container})
	}
	effects.Defaulted = append(effects.Defaulted, t.podDefaulted(controllers)...)
	slices.SortFunc(effects.Defaulted, func(a, b Defaulted) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Container, b.Container))
	})
	effects.Defaulted = slices.Compact(effects.Defaulted)
	return effects
}

// suggestions names the rules under which a restart is admitted, and its Pods are then refused.
func (t *tally) suggestions() (notes diag.List) {
	for _, rule := range t.bundle.Rules {
		var params struct {
			Templates bool `json:"templates"`
		}
		s := t.omitters[rule.Name]
		hasSwitch := rule.Policy == "worker-bounds" || rule.Policy == "worker-placement"
		if s != nil && hasSwitch && json.Unmarshal(rule.Params, &params) == nil && !params.Templates {
			notes.Add(diag.Pos{}, fmt.Sprintf("%s: the template of %s %s/%s only omits a value, so a restart would be admitted and its Pods refused",
				rule.Name, s.Kind, s.Namespace, s.Name), "unless a webhook adds the value, set `templates: true` in the rule's params")
		}
	}
	return notes
}
