package worker

import (
	"strings"

	"github.com/fluxcd/pkg/envsubst"
)

// substituteKey is the label or annotation by which an object opts out.
const substituteKey = "kustomize.toolkit.fluxcd.io/substitute"

// Variables are those of a Flux Kustomization's postBuild.
type Variables struct {
	Values map[string]string
	// Partial says that the cluster has more, so that a default may not be what is used.
	Partial bool
}

// substitute leaves ${NAME} wherever the value is not known, so that nothing is judged by a guess.
func (v *Variables) substitute(text []byte) ([]byte, error) {
	result, err := envsubst.Eval(string(text), func(name string) (string, bool) {
		value, known := v.Values[name]
		if placeholder := "${" + name + "}"; !known && (v.Partial || strings.Contains(string(text), placeholder)) {
			return placeholder, true
		}
		return strings.ReplaceAll(value, "\n", ""), true
	})
	return []byte(result), err
}
