package diff

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/command/doctor/canary"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

// Side is the values before or after a change, rendered with their policies.
type Side struct {
	*render.Bundle
	policies map[string]*policy
	// settings are the keys that say how the rules are installed, by dotted name.
	settings map[string]string
	// engines has one for each rule that has judged anything.
	engines map[string]*engine.CEL
}

// policy is what the chart knows of a policy, and where its canaries and cases are.
type policy struct {
	generator.Policy `json:"-"`
	// Digest changes with the policy's CEL.
	Digest     string               `json:"digest"`
	Parameters []parameter          `json:"parameters"`
	Directions chartmeta.Directions `json:"directions"`
	Reads      []string             `json:"reads"`

	// Each of these is read when it is first needed.
	canaries func() (*canary.Set, error)
	cases    func() ([]candidate, error)
}

func (p *policy) reads(name string) bool { return slices.Contains(p.Reads, name) }

// Load renders values. Bad values give a diag.List.
func Load(set *generator.Set, v *values.File) (*Side, error) {
	charts, err := set.ChartsFor(v.Policies(), false)
	if err != nil {
		return nil, err
	}
	s := &Side{policies: map[string]*policy{}, engines: map[string]*engine.CEL{}}
	if s.Bundle, err = render.Render(charts, v, render.Options{Engine: "cel"}); err != nil {
		return nil, err
	}
	for _, source := range set.Policies() {
		if slices.Contains(v.Policies(), source.Name) {
			p := &policy{Policy: source}
			p.canaries = sync.OnceValues(func() (*canary.Set, error) { return canary.Load(source.Folder, source.Dir) })
			p.cases = sync.OnceValues(func() ([]candidate, error) { return caseRequests(source) })
			s.policies[source.Name] = p
			if err := json.Unmarshal(charts[chartmeta.DataFile(source.Name)], p); err != nil {
				return nil, fmt.Errorf("reading the compiled policy %s: %w", source.Name, err)
			}
		}
	}
	if s.settings, err = readSettings(charts["lockstep/values.yaml"], v); err != nil {
		return nil, err
	}
	if s.Create.PodDefaults == render.SetByWebhook {
		s.settings["create.podDefaults"] = string(render.SetByWebhook)
	}
	return s, nil
}

// readSettings gives every key but those that are compared in their resolved form, so that no key can change unseen.
func readSettings(chartValues []byte, v *values.File) (map[string]string, error) {
	var defaults, given map[string]json.RawMessage
	if err := yaml.Unmarshal(chartValues, &defaults); err != nil {
		return nil, fmt.Errorf("reading the chart's values: %w", err)
	}
	if err := json.Unmarshal(v.JSON, &given); err != nil {
		return nil, fmt.Errorf("%s: %w", v.Name, err)
	}
	for _, key := range []string{"actionOverride", "budgets", "create", "exceptions", "global", "rules", "tenants", "tiers", "workloads"} {
		delete(defaults, key)
		delete(given, key)
	}
	settings := flatten(defaults, inOrder)
	maps.Copy(settings, flatten(given, inOrder))
	return settings, nil
}
