package check

import (
	"cmp"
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
}

// OverQuota is an entry of a tenant's quota that the tenant already exceeds.
type OverQuota struct {
	Namespace string `json:"namespace"`
	Resource  string `json:"resource"`
	Used      string `json:"used"`
	Hard      string `json:"hard"`
	// Cluster is set only among several.
	Cluster string `json:"cluster,omitempty"`
}

// Defaulted is a container that its next Pod would give a new request or limit.
type Defaulted struct {
	Namespace string `json:"namespace"`
	Owner     string `json:"owner"` // KIND/NAME of the topmost workload
	Container string `json:"container"`
	// Cluster is set only among several.
	Cluster string `json:"cluster,omitempty"`
}

// share is what one live object adds to the Effects.
type share struct {
	usage     corev1.ResourceList // only what the quota bounds
	defaulted []string
}

// newDefault is a container of an object, or of a controller's Pods.
type newDefault struct {
	member
	container string
}

// tally adds up the shares. Only shareOf may be called from several goroutines.
type tally struct {
	*Checker
	today apiserver.Environment // with the LimitRanges of the release that is installed

	used      map[string]corev1.ResourceList
	defaulted map[newDefault]bool
	omitters  map[string]*Subject // by rule, the first workload that passes although its Pods would not
}

func newTally(c *Checker) *tally {
	return &tally{Checker: c, used: map[string]corev1.ResourceList{}, defaulted: map[newDefault]bool{}, omitters: map[string]*Subject{}}
}

func hasDefaults(budget render.Budget) bool {
	return len(budget.ContainerDefaults.Requests)+len(budget.ContainerDefaults.Limits) > 0
}

// with adds the resources that the quotas count, and those that the defaults would change, in one namespace or in all.
func (t *tally) with(resources []schema.GroupResource, only string) []schema.GroupResource {
	budgets := []render.Budget{t.namespace(only).Budget}
	if only == "" {
		for _, tenant := range t.bundle.Tenants {
			budgets = append(budgets, tenant.Budget)
		}
		for _, tier := range t.bundle.Tiers {
			if len(tier.Namespaces)+len(tier.NamespaceLabels) > 0 {
				budgets = append(budgets, tier.Budget)
			}
		}
	}
	makers := append(t.makers(), schema.GroupResource{Resource: "pods"})
	for _, budget := range budgets {
		for entry := range budget.Quota {
			resources = including(resources, apiserver.ChargedTo(entry))
		}
		if hasDefaults(budget) {
			resources = including(resources, makers...)
		}
	}
	return resources
}

func (t *tally) shareOf(d *manifest.Document) (s share, err error) {
	object := d.Object
	namespace := t.namespace(object.GetNamespace())
	if namespace.Name == "" || namespace.By == "" {
		return s, nil
	}
	if hasDefaults(namespace.Budget) && !over(object) {
		s.defaulted = t.newlyDefaulted(object, namespace.ContainerDefaults)
	}
	s.usage, err = apiserver.Usage(object, d.Resource)
	maps.DeleteFunc(s.usage, func(entry corev1.ResourceName, _ resource.Quantity) bool {
		_, bounded := namespace.Quota[entry]
		return !bounded
	})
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
	apiserver.ContainerDefaults{Requests: asFields(defaults.Requests), Limits: asFields(defaults.Limits)}.Apply(next)
	return apiserver.NewlyDefaulted(now, next)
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
	for entry, amount := range s.usage {
		if t.used[l.namespace] == nil {
			t.used[l.namespace] = corev1.ResourceList{}
		}
		sum := t.used[l.namespace][entry]
		sum.Add(amount)
		t.used[l.namespace][entry] = sum
	}
	for _, container := range s.defaulted {
		t.defaulted[newDefault{member{l.namespace, cmp.Or(l.controller, l.name)}, container}] = true
	}
}

func (t *tally) effects(controllers owners) *Effects {
	effects := &Effects{OverQuota: []OverQuota{}, Defaulted: []Defaulted{}}
	for _, namespace := range slices.Sorted(maps.Keys(t.used)) {
		for _, entry := range slices.Sorted(maps.Keys(t.used[namespace])) {
			if used, hard := t.used[namespace][entry], t.namespace(namespace).Quota[entry]; used.Cmp(hard) > 0 {
				effects.OverQuota = append(effects.OverQuota, OverQuota{Namespace: namespace, Resource: string(entry), Used: used.String(), Hard: hard.String()})
			}
		}
	}
	for d := range t.defaulted {
		owner, _ := controllers.top(link{member: d.member, controller: controllers[d.member]})
		effects.Defaulted = append(effects.Defaulted, Defaulted{Namespace: d.namespace, Owner: owner, Container: d.container})
	}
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
