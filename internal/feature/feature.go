// Package feature names what a cluster may support, and says from which release it does by default.
package feature

// The features that enforce rules.
const (
	AdmissionPolicy    = "validatingAdmissionPolicy"
	Gatekeeper         = "gatekeeper"
	CRDValidationRules = "crdValidationRules"
)

// Feature is a part of Kubernetes, or an add-on.
type Feature struct {
	Name string
	// Since is the first minor release that has the feature on by default. It is 0 for an add-on.
	Since int
}

// All lists the features, in the order of a report.
func All() []Feature {
	return []Feature{
		{AdmissionPolicy, 30},
		{Gatekeeper, 0},
		{CRDValidationRules, 25},
		{"sidecarContainers", 29},
		{"podLevelResources", 34},
		{"inPlaceResize", 33},
		{"schedulingGates", 27},
		{"topologySpread", 18},
		{"priorityClasses", 11},
		{"ephemeralContainers", 23},
		{"unhealthyPodEviction", 27},
		{"dynamicResourceAllocation", 34},
		{"readWriteOncePod", 27},
		{"volumePopulators", 24},
		{"verticalPodAutoscaler", 0},
		{"gatewayAPI", 0},
		{"keda", 0},
		{"cilium", 0},
		{"kueue", 0},
	}
}

// Names lists the features' names, in the same order.
func Names() []string {
	var names []string
	for _, f := range All() {
		names = append(names, f.Name)
	}
	return names
}

// Defaults says, for each feature of Kubernetes itself, whether a stock server of that minor release has it.
func Defaults(minor int) map[string]bool {
	defaults := map[string]bool{}
	for _, f := range All() {
		if f.Since > 0 {
			defaults[f.Name] = minor >= f.Since
		}
	}
	return defaults
}
