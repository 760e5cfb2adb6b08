package render

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/workload"
)

// Resolved is the values as the chart has understood them, with layers, presets, tiers and defaults worked out.
type Resolved struct {
	ActionOverride string `json:"actionOverride"`
	Create         Create `json:"create"`
	// Synced is whether something gives the namespaces in a tier by pattern or label their objects.
	Synced bool `json:"synced"`
	// SyncNamespace is where `lockstep sync` keeps its Lease, and where the chart runs it.
	SyncNamespace string `json:"syncNamespace"`
	// SyncImage is empty unless the chart runs it.
	SyncImage string `json:"syncImage"`
	// AllowEmpty lets values that hold nothing remove what is installed.
	AllowEmpty bool `json:"allowEmpty"`
	// Budgets are by name.
	Budgets map[string]Budget `json:"budgets"`
	// Rules are in order of name. Those that match no namespace are among them, and those that are disabled are not.
	Rules   []Rule            `json:"rules"`
	Tiers   map[string]Tier   `json:"tiers"`
	Tenants map[string]Tenant `json:"tenants"`
	// Exceptions are in order of name. Those that are disabled are not among them.
	Exceptions []Exception `json:"exceptions"`
	// Presets are the names under `workloads`. Workloads has their kinds, and those that are defined there.
	Presets   []string `json:"presets"`
	Workloads []Kind   `json:"workloads"`
	// StandIns are for Bundle.Mutators.
	StandIns []*unstructured.Unstructured `json:"standIns"`
}

// Tier is an allowance, and the namespaces that have it without being listed as tenants.
type Tier struct {
	Allowance
	Rendered
	// Namespaces are patterns: a * may stand at the start or the end of each.
	Namespaces      []string          `json:"namespaces"`
	NamespaceLabels map[string]string `json:"namespaceLabels"`
}

// Create says whether the tenants' ResourceQuotas, LimitRanges and NetworkPolicies are rendered.
type Create struct {
	Quotas            bool   `json:"quotas"`
	ContainerDefaults bool   `json:"containerDefaults"`
	PodDefaults       Setter `json:"podDefaults"`
	NetworkPolicies   bool   `json:"networkPolicies"`
}

// Allowance is what a ResourceQuota and a LimitRange would hold, whether or not Create lets them be rendered.
type Allowance struct {
	Quota             corev1.ResourceList `json:"quota"`
	ContainerDefaults Defaults            `json:"containerDefaults"`
	// CertainDefaults are what the rules count on: ContainerDefaults where something makes their LimitRange, and else empty.
	// A Tier's are for the namespaces that it has by pattern or label.
	CertainDefaults Defaults `json:"certainDefaults"`
	// PodDefaults is nil if there are none. Create says who sets them.
	PodDefaults *PodDefaults `json:"podDefaults"`
}

// Defaults are a LimitRange's for containers. As on a server, a default limit with no default request is that too.
type Defaults struct {
	Requests corev1.ResourceList `json:"requests"`
	Limits   corev1.ResourceList `json:"limits"`
}

// Tenant is a namespace's own allowance, merged over its tier's.
type Tenant struct {
	Tier string `json:"tier"`
	Allowance
	// Rendered is empty if the tenant has just what its tier has.
	Rendered
}

// Rule is a policy with its parameters and its scope.
type Rule struct {
	Name   string `json:"name"`
	Policy string `json:"policy"`
	// Description is the rule, with its bounds, in words.
	Description string `json:"description"`
	// Help ends each of its messages.
	Help string `json:"help"`
	// Action is deny, warn or audit, with actionOverride applied.
	Action string `json:"action"`
	// Params is a JSON object, nested as in a values file, with the policy's defaults filled in.
	Params json.RawMessage `json:"params"`

	// The rule applies Everywhere, or else in Namespaces, Patterns and Tiers, but never in Excluded: ask AppliesIn.
	// Namespaces are exact names, and sorted. Excluded has both names and patterns.
	Everywhere bool     `json:"everywhere"`
	Namespaces []string `json:"namespaces"`
	Patterns   []string `json:"patterns"`
	Excluded   []string `json:"excluded"`
	// NeedsTier is whether the policy reads a quota, and so passes over a namespace that is in no tier.
	NeedsTier bool `json:"needsTier"`
	// Tiers have their listed tenants in Namespaces already.
	Tiers  []string          `json:"tiers"`
	Labels map[string]string `json:"labels"`
	Exempt Exempt            `json:"exempt"`
	// JudgesWorkloads is whether the rule judges Pods and the built-in kinds that make them.
	JudgesWorkloads bool `json:"judgesWorkloads"`
	// Kinds are those of match.kinds and of `workloads`: not a workload policy's built-in kinds.
	Kinds []Kind `json:"kinds"`
	// Resources is everything that the rule judges.
	Resources []Resource `json:"resources"`
	// Features are what it needs from a cluster, by the names of package feature.
	Features []string `json:"features"`
	// NameSuffixes has, by kind, a pattern for what a controller adds to a workload's name when it makes one of that kind.
	NameSuffixes map[string]string `json:"nameSuffixes"`
}

// Exempt is what the values take out of a rule.
type Exempt struct {
	Users      []string `json:"users"`
	Groups     []string `json:"groups"`
	Kinds      []string `json:"kinds"`
	Namespaces []string `json:"namespaces"`
}

// Kind is a kind that the values bring under a rule.
type Kind struct {
	workload.Definition
	// Preset is the entry of `workloads` that brought it, if one did. A cluster need not serve such a kind.
	Preset string `json:"preset,omitempty"`
}

// Resource is a resource or a subresource, as in deployments/scale, with the kind that its requests carry.
type Resource struct {
	Group      string   `json:"group"`
	Resource   string   `json:"resource"`
	KindGroup  string   `json:"kindGroup"`
	Kind       string   `json:"kind"`
	Operations []string `json:"operations"`
}
