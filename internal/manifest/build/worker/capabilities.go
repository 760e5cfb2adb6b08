package worker

import (
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"
)

// builtInAPIs lists what a cluster serves by default, as Helm's discovery gives it: each group's version alone, and with
// each kind. Alpha and beta versions are off by default, or gone.
func builtInAPIs() []string {
	apis := []string{"apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1/APIService"}
	// Helm has added CustomResourceDefinition to this scheme.
	for kind := range scheme.Scheme.AllKnownTypes() {
		if strings.Trim(kind.Version, "0123456789") == "v" {
			apis = append(apis, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}
