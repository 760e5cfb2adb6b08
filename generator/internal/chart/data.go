package chart

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"

	"github.com/lockstep/lockstep/generator/internal/backend/tocel"
	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/internal/builtin"
	"github.com/lockstep/lockstep/internal/feature"
	"github.com/lockstep/lockstep/internal/filetree"
	"github.com/lockstep/lockstep/internal/workload"
)

// data is policies/NAME.json in the lockstep chart.
type data struct {
	Comment        string `json:"$comment"`
	Name           string `json:"name"`
	ConstraintKind string `json:"constraintKind"`
	// Digest is also on the ConstraintTemplate, so that the chart can tell one from another version of the policy.
	Digest     string            `json:"digest"`
	Kinds      policy.Kinds      `json:"kinds"`
	Operations []string          `json:"operations,omitempty"`
	Resources  []policy.Resource `json:"resources,omitempty"`
	Features   []policy.Feature  `json:"features,omitempty"`
	Parameters []parameter       `json:"parameters,omitempty"`
	Ascending  [][]string        `json:"ascending,omitempty"`
	// Samples has a CEL literal of each parameter's type, for the chart to give an empty value that type.
	Samples map[string]string `json:"samples"`
	*tocel.Policy
}

type parameter struct {
	Path    []string        `json:"path"`
	Type    policy.Type     `json:"type"`
	Default json.RawMessage `json:"default,omitempty"`
	Minimum string          `json:"minimum,omitempty"`
	Maximum string          `json:"maximum,omitempty"`
}

func policyData(p Policy) (*data, error) {
	expressions, err := json.Marshal(p.CEL)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(expressions)
	source := p.Source
	out := &data{
		Comment:        filetree.Marker,
		Name:           source.Name,
		ConstraintKind: source.ConstraintKind(),
		Digest:         hex.EncodeToString(digest[:8]),
		Kinds:          source.Kinds,
		Operations:     source.Operations,
		Resources:      source.Resources,
		Features:       source.Features,
		Ascending:      source.Ascending,
		Samples:        map[string]string{},
		Policy:         p.CEL,
	}
	for _, s := range source.Parameters {
		out.Parameters = append(out.Parameters, parameter{s.Path, s.Type, s.DefaultJSON, s.Minimum, s.Maximum})
	}
	parameterTypes := p.ParameterTypes()
	for _, name := range p.CEL.Parameters {
		out.Samples[name] = sample(parameterTypes[name])
	}
	return out, nil
}

func sample(t *cel.Type) string {
	switch t.Kind() {
	case types.ListKind:
		return "[" + sample(t.Parameters()[0]) + "]"
	case types.MapKind:
		return "{'': " + sample(t.Parameters()[1]) + "}"
	case types.IntKind:
		return "0"
	case types.BoolKind:
		return "false"
	default:
		return "''"
	}
}

// facts is kubernetes.json in the lockstep chart.
type facts struct {
	Comment   string          `json:"$comment"`
	Workloads []workload.Kind `json:"workloads"`
	// Features has the first minor release in which each is on by default.
	Features map[string]int `json:"features"`
	// Resources has, by group and kind, the resource of each built-in kind.
	Resources map[string]map[string]string `json:"resources"`
}

func kubernetesFacts() *facts {
	const oldest, newest = 21, 40
	out := &facts{Comment: filetree.Marker, Workloads: workload.Builtin(), Features: map[string]int{}, Resources: builtin.ResourceNames()}
	for minor := newest; minor >= oldest; minor-- {
		for name, on := range feature.Defaults(minor) {
			if on {
				out.Features[name] = minor
			}
		}
	}
	return out
}
