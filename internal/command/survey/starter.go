package survey

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"text/template"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/lockstep/lockstep/internal/render"
)

//go:embed starter.yaml.tmpl
var starterTemplate string

// newTier takes the namespaces that the given values put in none.
const newTier = "surveyed"

type starter struct {
	Create  render.Create
	Tiers   []*starterTier
	Tenants []starterTenant
	// Skipped are the cluster's own namespaces.
	Skipped    []string
	Exceptions []starterException
	// Proposed says that the podDefaults are what was found in the cluster.
	Proposed bool
}

type starterTier struct {
	render.Tier
	Name string
	// Largest is what was found, and Requests and Limits the bounds made of it.
	Largest, Requests, Limits corev1.ResourceList

	members []string
}

type starterTenant struct {
	Name, Tier string
	render.Allowance
	// Used is what the quota was made from.
	Used corev1.ResourceList
	// OwnDefaults says that its container defaults are not its tier's.
	OwnDefaults bool
}

type starterException struct {
	Name, Rule                    string
	Namespaces, Names, Containers []string
}

// Starter gives a commented values file that refuses nothing in the cluster today. It keeps the tiers, tenants and container
// defaults of the given values, which may be empty.
func Starter(ctx context.Context, cluster Cluster, values *render.Resolved) ([]byte, error) {
	needs, err := readNeeds(ctx, cluster, values)
	if err != nil {
		return nil, err
	}
	s := needs.starter()
	if !slices.ContainsFunc(s.Tiers, func(tier *starterTier) bool { return tier.members != nil }) {
		return nil, errors.New("no workload runs outside the cluster's own namespaces, so there is nothing to fit values to")
	}
	page, err := template.New("").Funcs(template.FuncMap{"flow": flow, "amounts": amounts, "join": strings.Join}).Parse(starterTemplate)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = page.Execute(&text, s)
	return text.Bytes(), err
}

// flow writes names and labels as JSON, in which a namespace called "no" or "007" stays text.
func flow(value any) (string, error) {
	text, err := json.Marshal(value)
	return strings.NewReplacer(`","`, `", "`, `":"`, `": "`).Replace(string(text)), err
}

func amounts(list corev1.ResourceList) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(list)) {
		entries = append(entries, string(name)+`: "`+list.Name(name, "").String()+`"`)
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func isSystem(namespace string) bool {
	return slices.Contains([]string{"kube-system", "kube-public", "kube-node-lease", "gatekeeper-system"}, namespace)
}

func (n *needs) starter() starter {
	s := starter{Create: n.values.Create}
	tiers := map[string]*starterTier{}
	for name, tier := range n.values.Tiers {
		tiers[name] = &starterTier{Name: name, Tier: tier}
	}
	names := including(slices.Sorted(maps.Keys(n.byNamespace)), slices.Collect(maps.Keys(n.values.Tenants))...)
	for _, name := range names {
		namespace, need := n.of(name), n.byNamespace[name]
		if namespace.Tier == "" && isSystem(name) {
			s.Skipped = append(s.Skipped, name)
			continue
		}
		tenant := starterTenant{Name: name, Tier: cmp.Or(namespace.Tier, newTier), Allowance: namespace.Allowance}
		if tiers[tenant.Tier] == nil {
			tiers[tenant.Tier] = &starterTier{Name: tenant.Tier}
		}
		tenant.OwnDefaults = namespace.Tier != "" && !equality.Semantic.DeepEqual(tenant.ContainerDefaults, tiers[tenant.Tier].ContainerDefaults)
		if need != nil {
			tiers[tenant.Tier].members = append(tiers[tenant.Tier].members, name)
			tenant.Used, tenant.Quota = need.quota()
		}
		if namespace.By != render.ByPattern && namespace.By != render.ByLabels {
			s.Tenants = append(s.Tenants, tenant)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tiers)) {
		s.Tiers = append(s.Tiers, tiers[name])
		if tiers[name].members != nil {
			s.Exceptions = append(s.Exceptions, n.fit(tiers[name])...)
		}
	}
	n.proposePodDefaults(&s)
	return s
}

// quota leaves room for a rolling update: a Deployment surges by a quarter, rounded up to a whole Pod.
func (n *need) quota() (used, hard corev1.ResourceList) {
	highest := maps.Clone(n.running)
	raise(highest, n.wanted)
	used, hard = corev1.ResourceList{}, corev1.ResourceList{}
	for _, entry := range Headline() {
		if sum, pod := highest[entry], n.pod[entry]; !n.unstated[entry] && !pod.IsZero() {
			used[entry] = sum
			hard[entry] = roundUp(entry, sum.AsApproximateFloat64()*1.25+pod.AsApproximateFloat64())
		}
	}
	return used, hard
}

// fit sets a tier's quota and bounds, and gives the exceptions that they need.
func (n *needs) fit(tier *starterTier) []starterException {
	tier.Quota, tier.Largest = corev1.ResourceList{}, corev1.ResourceList{}
	rule := tier.Name + "-ceiling"
	named := starterException{Name: tier.Name + "-no-limit", Rule: rule}
	unnamed := starterException{Name: tier.Name + "-no-limit-generated", Rule: rule}
	for _, name := range tier.members {
		need := n.byNamespace[name]
		_, hard := need.quota()
		raise(tier.Quota, hard)
		raise(tier.Largest, need.container)
		named.take(name, need.named)
		unnamed.take(name, need.unnamed)
	}
	// A tenant gets every entry of its tier's quota.
	maps.DeleteFunc(tier.Quota, func(entry corev1.ResourceName, _ resource.Quantity) bool {
		return slices.ContainsFunc(tier.members, func(name string) bool { return n.byNamespace[name].unstated[entry] })
	})
	maps.DeleteFunc(tier.Largest, func(entry corev1.ResourceName, amount resource.Quantity) bool {
		return amount.IsZero() || !slices.Contains(computeEntries(), entry)
	})
	n.bound(tier)
	return slices.DeleteFunc([]starterException{named, unnamed}, func(e starterException) bool { return e.Namespaces == nil || len(tier.Limits) == 0 })
}

// bound keeps the bounds at or above the container defaults, as the chart demands.
func (n *needs) bound(tier *starterTier) {
	highest := maps.Clone(tier.Largest)
	allDefaults := []render.Defaults{tier.ContainerDefaults}
	for _, tenant := range n.values.Tenants {
		if tenant.Tier == tier.Name {
			allDefaults = append(allDefaults, tenant.ContainerDefaults)
		}
	}
	for _, defaults := range allDefaults {
		raise(highest, stated(&corev1.Pod{}, corev1.Container{Resources: corev1.ResourceRequirements{Requests: defaults.Requests, Limits: defaults.Limits}}))
	}
	tier.Requests, tier.Limits = corev1.ResourceList{}, corev1.ResourceList{}
	for entry := range tier.Largest {
		side, name, _ := strings.Cut(string(entry), ".")
		bounds, amount := tier.Requests, highest[entry]
		if side == "limits" {
			bounds = tier.Limits
		}
		bounds[corev1.ResourceName(name)] = amount
		// Rounding works on floats, and must never end below what runs.
		raise(bounds, corev1.ResourceList{corev1.ResourceName(name): roundUp(entry, amount.AsApproximateFloat64())})
	}
}

func (e *starterException) take(namespace string, excuse excuse) {
	if excuse.containers != nil {
		e.Namespaces = append(e.Namespaces, namespace)
		e.Names, e.Containers = including(e.Names, excuse.workloads...), including(e.Containers, excuse.containers...)
	}
}

// roundUp gives a figure that a person would write: tenths of a CPU and steps of 64Mi, and whole CPUs and Gi above four.
func roundUp(entry corev1.ResourceName, amount float64) resource.Quantity {
	steps := func(step float64) int64 {
		const noise, most = 1e-9, 1 << 62
		return int64(min(math.Ceil(amount/step-noise), most/max(step, 1000)))
	}
	const mi, gi = 1 << 20, 1 << 30
	switch isMemory := strings.HasSuffix(string(entry), "memory"); {
	case isMemory && amount > 4*gi:
		return *resource.NewQuantity(steps(gi)*gi, resource.BinarySI)
	case isMemory:
		return *resource.NewQuantity(steps(64*mi)*64*mi, resource.BinarySI)
	case entry == corev1.ResourcePods || amount > 4:
		return *resource.NewQuantity(steps(1), resource.DecimalSI)
	default:
		return *resource.NewMilliQuantity(steps(0.1)*100, resource.DecimalSI)
	}
}
