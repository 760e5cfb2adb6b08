package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
}

// Defaulted is a container that its next Pod would give a new request or limit.
type Defaulted struct {
	Namespace string `json:"namespace"`
	Owner     string `json:"owner"` // KIND/NAME of the topmost workload
	Container string `json:"container"`
}

// member is KIND/NAME in a namespace.
type member struct{ namespace, name string }

// share is what one live object adds to the Effects.
type share struct {
	member
	controller string
	isPod      bool
	usage      corev1.ResourceList
	defaulted  []string
}

// tally adds up the shares. Only shareOf may be called from several goroutines.
type tally struct {
	*Checker
	tenants map[string]render.Tenant
	today   apiserver.Environment // with the LimitRanges of the release that is installed

	used        map[string]corev1.ResourceList
	controllers map[member]string
	defaulted   map[Defaulted]bool
	omitters    map[string]*Subject // by rule, the first workload that passes although its Pods would not
}

func newTally(c *Checker, only string) *tally {
	tenants := maps.Clone(c.bundle.Tenants)
	maps.DeleteFunc(tenants, func(name string, _ render.Tenant) bool { return only != "" && name != only })
	return &tally{
		Checker: c, tenants: tenants,
		used: map[string]corev1.ResourceList{}, controllers: map[member]string{}, defaulted: map[Defaulted]bool{}, omitters: map[string]*Subject{},
	}
}

func hasDefaults(tenant render.Tenant) bool {
	return len(tenant.ContainerDefaults.Requests)+len(tenant.ContainerDefaults.Limits) > 0
}

// with adds the resources that the quotas count, and those that the defaults would change.
func (t *tally) with(resources []schema.GroupResource) []schema.GroupResource {
	makers := append(t.makers(), schema.GroupResource{Resource: "pods"})
	for _, tenant := range t.tenants {
		for entry := range tenant.Quota {
			resources = including(resources, apiserver.ChargedTo(entry))
		}
		if hasDefaults(tenant) {
			resources = including(resources, makers...)
		}
	}
	return resources
}

func (t *tally) shareOf(d *manifest.Document) (s share, err error) {
	object := d.Object
	tenant, isTenant := t.tenants[object.GetNamespace()]
	if !isTenant {
		return s, nil
	}
	s.member, s.isPod = member{object.GetNamespace(), object.GetKind() + "/" + object.GetName()}, apiserver.IsPod(object)
	if owner := metav1.GetControllerOf(object); owner != nil {
		s.controller = owner.Kind + "/" + owner.Name
	}
	if hasDefaults(tenant) && !over(object) {
		s.defaulted = t.newlyDefaulted(object, tenant.ContainerDefaults)
	}
	s.usage, err = apiserver.Usage(object, d.Resource)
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

func (t *tally) add(s share, r Result) {
	for _, v := range r.Violations {
		if v.Via == "Pod" && t.omitters[v.Rule] == nil && !slices.ContainsFunc(r.Violations, func(own Violation) bool { return own.Via == "" && own.Rule == v.Rule }) {
			t.omitters[v.Rule] = r.Subject
		}
	}
	for entry, amount := range s.usage {
		if _, bounded := t.tenants[s.namespace].Quota[entry]; bounded {
			if t.used[s.namespace] == nil {
				t.used[s.namespace] = corev1.ResourceList{}
			}
			sum := t.used[s.namespace][entry]
			sum.Add(amount)
			t.used[s.namespace][entry] = sum
		}
	}
	if s.controller != "" && !s.isPod {
		t.controllers[s.member] = s.controller
	}
	for _, container := range s.defaulted {
		t.defaulted[Defaulted{s.namespace, cmp.Or(s.controller, s.name), container}] = true
	}
}

func (t *tally) result() Result {
	effects := &Effects{OverQuota: []OverQuota{}, Defaulted: []Defaulted{}}
	for _, namespace := range slices.Sorted(maps.Keys(t.used)) {
		for _, entry := range slices.Sorted(maps.Keys(t.used[namespace])) {
			if used, hard := t.used[namespace][entry], t.tenants[namespace].Quota[entry]; used.Cmp(hard) > 0 {
				effects.OverQuota = append(effects.OverQuota, OverQuota{namespace, string(entry), used.String(), hard.String()})
			}
		}
	}
	for d := range t.defaulted {
		const longestChain = 8 // owner references can form a ring
		for range longestChain {
			d.Owner = cmp.Or(t.controllers[member{d.Namespace, d.Owner}], d.Owner)
		}
		effects.Defaulted = append(effects.Defaulted, d)
	}
	slices.SortFunc(effects.Defaulted, func(a, b Defaulted) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Container, b.Container))
	})
	effects.Defaulted = slices.Compact(effects.Defaulted)
	return Result{Effects: effects, Notes: t.suggestions()}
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
