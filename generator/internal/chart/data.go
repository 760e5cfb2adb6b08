package chart

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/backend/tocel"
	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/internal/builtin"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/feature"
	"github.com/lockstep/lockstep/internal/filetree"
	"github.com/lockstep/lockstep/internal/workload"
)

// data is policies/NAME.json in the lockstep chart's subchart.
type data struct {
	Comment        string `json:"$comment"`
	Name           string `json:"name"`
	Description    string `json:"description"`
	ConstraintKind string `json:"constraintKind"`
	// Digest is also on the ConstraintTemplate, so that the chart can tell one from another version of the policy.
	Digest        string            `json:"digest"`
	Kinds         policy.Kinds      `json:"kinds"`
	Operations    []string          `json:"operations,omitempty"`
	PodOperations []string          `json:"podOperations,omitempty"`
	Resources     []policy.Resource `json:"resources,omitempty"`
	Features      []policy.Feature  `json:"features,omitempty"`
	Parameters    []parameter       `json:"parameters,omitempty"`
	Ascending     [][]string        `json:"ascending,omitempty"`
	// Directions, and those of the parameters, are for `lockstep diff`.
	Directions chartmeta.Directions `json:"directions,omitzero"`
	// Reads lists the flat parameters that a Constraint gives its template.
	Reads []string `json:"reads"`
	// Fallbacks has what the template takes for a parameter that a Constraint leaves out.
	Fallbacks map[string]json.RawMessage `json:"fallbacks"`
	*tocel.Policy
}

type parameter struct {
	Path        []string            `json:"path"`
	Type        policy.Type         `json:"type"`
	Items       policy.Type         `json:"items,omitempty"`
	Default     json.RawMessage     `json:"default,omitempty"`
	DefaultWhen string              `json:"defaultWhen,omitempty"`
	Minimum     string              `json:"minimum,omitempty"`
	Maximum     string              `json:"maximum,omitempty"`
	Enum        []string            `json:"enum,omitempty"`
	Direction   chartmeta.Direction `json:"direction,omitzero"`
}

func policyData(p Policy) *data {
	// The template follows from this CEL, and the VAP has no part in it.
	digest := sha256.Sum256([]byte(strings.Join(p.Texts(), "\x00")))
	source := p.Source
	out := &data{
		Comment:        filetree.Marker,
		Name:           source.Name,
		ConstraintKind: source.ConstraintKind(),
		Digest:         hex.EncodeToString(digest[:8]),
		Kinds:          source.Kinds,
		Operations:     source.Operations,
		PodOperations:  source.PodOperations,
		Resources:      p.Resources,
		Features:       source.Features,
		Ascending:      source.Ascending,
		Directions:     source.Directions,
		Description:    strings.Join(strings.Fields(source.Description), " "),
		Fallbacks:      p.Fallbacks(),
		Reads:          append(p.Reads(), link.Otherwise),
		Policy:         p.CEL,
	}
	for _, s := range source.Parameters {
		listed := parameter{
			Path: s.Path, Type: s.Type, Default: s.DefaultJSON, DefaultWhen: s.DefaultWhen, Minimum: s.Minimum, Maximum: s.Maximum,
			Enum: s.Enum, Direction: s.Direction,
		}
		if s.Items != nil {
			listed.Items = s.Items.Type
		}
		out.Parameters = append(out.Parameters, listed)
	}
	return out
}

// facts is kubernetes.json in the lockstep chart.
type facts struct {
	Comment   string          `json:"$comment"`
	Workloads []workload.Kind `json:"workloads"`
	// Presets has, by name, the workload kinds of other projects. NameSuffixes has, by kind, what a controller adds to a name.
	Presets      map[string][]workload.Definition `json:"presets"`
	NameSuffixes map[string]string                `json:"nameSuffixes"`
	// Features has the first minor release in which each is on by default.
	Features map[string]int `json:"features"`
	// Resources has, by group and kind, the resource of each built-in kind.
	Resources map[string]map[string]string `json:"resources"`
	// ClusterScoped lists those that live outside namespaces, each as RESOURCE.GROUP.
	ClusterScoped []string `json:"clusterScoped"`
	// WithStatus lists those that have a status, in the same way.
	WithStatus []string `json:"withStatus"`
}

func kubernetesFacts() *facts {
	const oldest, newest = 21, 40
	out := &facts{
		Comment: filetree.Marker, Workloads: workload.Builtin(), Presets: workload.Presets(), NameSuffixes: workload.NameSuffixes(),
		Features: map[string]int{}, Resources: builtin.ResourceNames(),
	}
	for resource, kind := range builtin.All() {
		if builtin.ClusterScoped(kind.GroupKind) {
			out.ClusterScoped = append(out.ClusterScoped, resource.String())
		}
		if slices.ContainsFunc(kind.Types, func(t reflect.Type) bool { _, found := t.FieldByName("Status"); return found }) {
			out.WithStatus = append(out.WithStatus, resource.String())
		}
	}
	slices.Sort(out.ClusterScoped)
	slices.Sort(out.WithStatus)
	for minor := newest; minor >= oldest; minor-- {
		for name, on := range feature.Defaults(minor) {
			if on {
				out.Features[name] = minor
			}
		}
	}
	return out
}
