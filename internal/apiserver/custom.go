package apiserver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes/scheme"
)

// DefinitionKind is the kind of a CRD.
const DefinitionKind = "CustomResourceDefinition"

// Definition is what a CRD says of its kind.
type Definition struct {
	Plural        string
	ClusterScoped bool
}

// Definitions holds the custom kinds whose CRDs are known.
type Definitions map[schema.GroupKind]Definition

// Add takes in a CRD. It ignores other kinds.
func (d Definitions) Add(u *unstructured.Unstructured) {
	if kind, definition := DefinedBy(u); definition.Plural != "" {
		d[kind] = definition
	}
}

// DefinedBy reads a CRD. Any other object gives zero values.
func DefinedBy(u *unstructured.Unstructured) (schema.GroupKind, Definition) {
	if u.GroupVersionKind().GroupKind() != (schema.GroupKind{Group: "apiextensions.k8s.io", Kind: DefinitionKind}) {
		return schema.GroupKind{}, Definition{}
	}
	spec := at(u.Object, "spec")
	group, _ := spec["group"].(string)
	kind, _ := at(spec, "names")["kind"].(string)
	plural, _ := at(spec, "names")["plural"].(string)
	return schema.GroupKind{Group: group, Kind: kind}, Definition{plural, spec["scope"] == "Cluster"}
}

// Place is the function Place, for custom kinds too.
func (d Definitions) Place(u *unstructured.Unstructured, fallback string) {
	if Place(u, fallback); d[u.GroupVersionKind().GroupKind()].ClusterScoped {
		u.SetNamespace("")
	}
}

// RecognizeAs catches an object that is nearly of one of the given kinds, as Recognize does for the workloads.
func (d Definitions) RecognizeAs(u *unstructured.Unstructured, kinds []schema.GroupKind) []Problem {
	written := u.GroupVersionKind()
	wellFormed := len(validation.IsDNS1035Label(written.Version)) == 0
	if _, defined := d[written.GroupKind()]; wellFormed && (defined || slices.Contains(kinds, written.GroupKind())) || scheme.Scheme.Recognizes(written) {
		return nil
	}
	for _, kind := range kinds {
		// With no slash, what is written is read as a version of the core group.
		groupless := written.Group == "" && (strings.EqualFold(written.Kind, kind.Kind) || slip(written.Version, kind.Group))
		switch {
		case !slip(written.Kind, kind.Kind) || !groupless && !slip(written.Group, kind.Group):
		case written.Kind != kind.Kind:
			return []Problem{{Fault: BadValue, Path: []string{"kind"},
				Text: fmt.Sprintf("kind %q looks like a misspelling of %s, which a rule names", written.Kind, kind), Fix: "write " + kind.Kind}}
		default:
			return []Problem{{Fault: BadValue, Path: []string{"apiVersion"}, Text: fmt.Sprintf("%s is not served in %q", kind.Kind, u.GetAPIVersion()),
				Fix: "write apiVersion: " + strings.TrimPrefix(kind.Group+"/VERSION", "/") + ", with a version such as v1"}}
		}
	}
	return nil
}

// slip reports whether two names differ by no more than case, and one letter or one swap. Two letters would take
// TCPRoute for UDPRoute.
func slip(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	if len(a) > len(b)+1 || len(b) > len(a)+1 {
		return false
	}
	letters := func(s string) []rune { return slices.Sorted(slices.Values([]rune(s))) }
	distance := levenshtein.ComputeDistance(a, b)
	return distance <= 1 || distance == 2 && slices.Equal(letters(a), letters(b))
}
