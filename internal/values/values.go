// Package values reads a values file as Helm does, and keeps the place of every key. Whether the values are right is
// for the chart to say: see package render.
package values

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/workload"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// File is a values file, or several merged. Its fields can be relied on once it has rendered; before that, a bad value is just missing.
type File struct {
	Name string `json:"-"`
	// JSON is the whole file.
	JSON []byte `json:"-"`

	Engine         string            `json:"engine"`
	ActionOverride string            `json:"actionOverride"`
	Tiers          map[string]Tier   `json:"tiers"`
	Tenants        map[string]Tenant `json:"tenants"`
	Rules          map[string]Rule   `json:"rules"`

	layers []*yamlfile.File
}

// Tier is a quota and defaults. The rendered ResourceQuotas and LimitRanges have them merged and canonical.
type Tier struct {
	Quota             map[string]Quantity `json:"quota"`
	ContainerDefaults struct {
		Requests map[string]Quantity `json:"requests"`
		Limits   map[string]Quantity `json:"limits"`
	} `json:"containerDefaults"`
}

// Tenant is a tier, and what differs from it.
type Tenant struct {
	Tier
	TierName string `json:"tier"`
}

// Quantity is a quantity's text, whether it was written as a string or as a bare number.
type Quantity string

// UnmarshalJSON takes a string or a number.
func (q *Quantity) UnmarshalJSON(data []byte) error {
	*q = Quantity(strings.Trim(string(data), `"`))
	return nil
}

// Rule binds a policy to its parameters and its scope.
type Rule struct {
	Policy  string `json:"policy"`
	Enabled *bool  `json:"enabled"`
	// Action is as written: empty means deny, and ActionOverride is not applied.
	Action string          `json:"action"`
	Match  Match           `json:"match"`
	Exempt Exempt          `json:"exempt"`
	Params json.RawMessage `json:"params"`
}

// Match is a rule's scope.
type Match struct {
	Tiers      []string          `json:"tiers"`
	Namespaces []string          `json:"namespaces"`
	Labels     map[string]string `json:"labels"`
	Kinds      []workload.Kind   `json:"kinds"`
}

// Exempt is what a rule leaves alone.
type Exempt struct {
	Users      []string `json:"users"`
	Groups     []string `json:"groups"`
	Kinds      []string `json:"kinds"`
	Namespaces []string `json:"namespaces"`
}

// Parse refuses what Helm would misread without a word: a repeated key, a second document, a key that changes.
func Parse(name string, data []byte) (*File, error) {
	source, err := yamlfile.Parse(name, data)
	if err != nil {
		return nil, err
	}
	if source.Root.Kind != yaml.MappingNode {
		return nil, diag.Error{Pos: source.Pos(source.Root), Problem: "a values file must be a mapping", Fix: "start with a key such as rules"}
	}
	c := converter{source: source, plain: map[string]json.RawMessage{}}
	c.convert(source.Root)
	if err := c.problems.Err(); err != nil {
		return nil, err
	}
	return newFile(name, c.out.Bytes(), []*yamlfile.File{source}), nil
}

func newFile(name string, text []byte, layers []*yamlfile.File) *File {
	file := &File{Name: name, JSON: text, layers: layers}
	// The only error is a value of the wrong type, which rendering reports with its key. The rest is still decoded.
	_ = json.Unmarshal(text, file)
	maps.DeleteFunc(file.Rules, func(_ string, rule Rule) bool { return rule.Policy == "" || rule.Enabled != nil && !*rule.Enabled })
	return file
}

// Policies lists, before anything is rendered, the policies that the rules may need. It can name too many.
func (f *File) Policies() []string {
	var names []string
	for _, rule := range f.Rules {
		names = append(names, rule.Policy)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
