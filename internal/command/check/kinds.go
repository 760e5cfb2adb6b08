package check

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/values"
)

// Kind is what a rule says of a kind in its match.kinds.
type Kind struct {
	schema.GroupKind
	Resource string
	Workload apiserver.Workload // with no Template, the kind makes no Pods
	Guarded  []string           // the rule's params.path, if it has one
}

// KindsIn lists the kinds that the rules name, in the order of the rules' names.
func KindsIn(v *values.File) []Kind {
	var kinds []Kind
	for _, name := range slices.Sorted(maps.Keys(v.Rules)) {
		rule := v.Rules[name]
		var params struct {
			Path []string `json:"path"`
		}
		if json.Unmarshal(rule.Params, &params) != nil {
			params.Path = nil // no parameters, or a path of another sort
		}
		for _, k := range rule.Match.Kinds {
			kinds = append(kinds, Kind{
				GroupKind: schema.GroupKind{Group: k.Group, Kind: k.Kind}, Resource: k.Resource,
				Workload: apiserver.Workload{Template: k.PodTemplate, Replicas: k.Replicas}, Guarded: params.Path,
			})
		}
	}
	return kinds
}
