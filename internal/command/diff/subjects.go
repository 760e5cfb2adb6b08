package diff

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/workload"
)

// compareSubjects gives the changes that belong to no rule. Kubernetes itself enforces these, so they have no witness.
func (c *comparison) compareSubjects() (changes []Change) {
	var quotas, defaults, podDefaults, networks, budgets, workloads, settings findings
	for _, at := range c.places {
		before, after := c.before.made(at.before), c.after.made(at.after)
		quotas.add(at, locally(compareQuotas("", before.Quota, after.Quota), false)...)
		defaults.add(at, locally(compareContainerDefaults(before, after), false)...)
		podDefaults.add(at, locally(comparePodDefaults(before.PodDefaults, after.PodDefaults), false)...)
		networks.add(at, locally(compareNetworkPolicies(c.before.networkPolicy(at.before), c.after.networkPolicy(at.after)), false)...)
	}
	for _, name := range keysOf(c.before.Budgets, c.after.Budgets) {
		c.compareBudget(name, &budgets)
	}
	workloads.add(nil, compareDefinitions(c.before.Workloads, c.after.Workloads, func(k render.Kind) workload.Definition { return k.Definition }, unknown)...)
	settings.add(nil, compareLeaves("", c.before.settings, c.after.settings, unknown)...)

	for _, subject := range []struct {
		name string
		*findings
	}{
		{"quota", &quotas}, {"containerDefaults", &defaults}, {"podDefaults", &podDefaults}, {"networkPolicy", &networks},
		{"budgets", &budgets}, {"workloads", &workloads}, {"settings", &settings},
	} {
		if len(subject.list) > 0 {
			changes = append(changes, Change{
				Subject: subject.name, Direction: subject.ways().direction(), Details: subject.sentences(),
				Witnesses: []*unstructured.Unstructured{}, Verdicts: []Verdict{},
			}.summarised())
		}
	}
	return changes
}

// made is a namespace's allowance, less what `create` holds back.
func (s *Side) made(namespace render.Namespace) render.Allowance {
	allowance := namespace.Allowance
	if !s.Create.Quotas {
		allowance.Quota = nil
	}
	if !s.Create.ContainerDefaults {
		allowance.ContainerDefaults = render.Defaults{}
	}
	if s.Create.PodDefaults == render.SetByNobody {
		allowance.PodDefaults = nil
	}
	return allowance
}

func compareQuotas(prefix string, before, after corev1.ResourceList) []finding {
	return compareAmounts(prefix, withLongKeys(before), withLongKeys(after), chartmeta.Direction{More: chartmeta.Loosens, Key: chartmeta.Tightens})
}

// withLongKeys writes requests.cpu for cpu, and so on. Where a quota has both, the lower one holds.
func withLongKeys(quota corev1.ResourceList) corev1.ResourceList {
	long := make(corev1.ResourceList, len(quota))
	for key, amount := range quota {
		if key == corev1.ResourceCPU || key == corev1.ResourceMemory || key == corev1.ResourceEphemeralStorage || apiserver.IsHugePages(key) {
			key = corev1.DefaultResourceRequestsPrefix + key
		}
		if other, set := long[key]; !set || amount.Cmp(other) < 0 {
			long[key] = amount
		}
	}
	return long
}

func (s *Side) networkPolicy(namespace render.Namespace) string {
	if !s.Create.NetworkPolicies {
		return ""
	}
	return s.Rendered(namespace).NetworkPolicy
}

func compareNetworkPolicies(before, after string) []finding {
	if before == after {
		return nil
	}
	oneLine := func(spec string) string {
		data, _ := yaml.YAMLToJSON([]byte(spec)) // the chart wrote it
		return strings.TrimPrefix(string(data), "null")
	}
	return []finding{{text: goes("The NetworkPolicy", oneLine(before), oneLine(after)), ways: unknown}}
}

// compareBudget counts a namespace that joins a budget as held tighter, as are the others that now share with it.
func (c *comparison) compareBudget(name string, found *findings) {
	before, had := c.before.Budgets[name]
	after, has := c.after.Budgets[name]
	if had && has {
		found.add(nil, compareQuotas("For the budget "+name+", ", before.Quota, after.Quota)...)
	}
	for _, at := range c.places {
		switch was, is := before.Has(at.name) && at.before.Tier != "", after.Has(at.name) && at.after.Tier != ""; {
		case before.Has(at.name) == after.Has(at.name):
		case is:
			found.add(at, finding{text: "The budget " + name + " now caps the quotas", local: true, remark: describeBudget(after), ways: tighter})
		case was:
			found.add(at, finding{text: "The budget " + name + " no longer caps the quotas", local: true, remark: describeBudget(before), ways: looser})
		}
	}
}

func describeBudget(budget render.Budget) string {
	amounts := flatten(budget.Quota, inOrder)
	return "Its cap is " + some(each(slices.Sorted(maps.Keys(amounts)), func(key string) string { return key + " " + amounts[key] })) + "."
}
