package render

import (
	"regexp"
	"strings"
)

// StaticSuffix ends the name of every policy and binding that an API server loads from files.
const StaticSuffix = ".static.k8s.io"

// ownName finds, in what the chart wrote, an object's name and the name of a binding's policy.
var ownName = regexp.MustCompile(`(?m)^(  (?:name|policyName): "?[-.a-z0-9]+)("?)$`)

// Static gives a bundle's VAPs and bindings as an API server loads them from its staticManifestsDir. That folder may
// hold no other kind, so the tenants' objects and the mutators are left out.
func (b *Bundle) Static() (*Bundle, error) {
	static := &Bundle{Resolved: b.Resolved, Warnings: b.Warnings}
	for _, object := range b.Objects {
		if !strings.HasPrefix(object.GetKind(), "ValidatingAdmissionPolicy") {
			continue
		}
		renamed, err := parseObjects(ownName.ReplaceAll(object.YAML, []byte(`${1}`+StaticSuffix+`${2}`)))
		if err != nil {
			return nil, err
		}
		renamed[0].Path = object.Path
		static.Objects = append(static.Objects, renamed[0])
	}
	return static, nil
}
