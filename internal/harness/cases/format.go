package cases

import (
	"go.yaml.in/yaml/v3"

	"github.com/lockstep/lockstep/internal/diag"
)

// The types in this file are cases.yaml as it is written.

type suiteSpec struct {
	Pos        diag.Pos
	Values     *yaml.Node        `yaml:"values"`
	Features   []*yaml.Node      `yaml:"features"`
	Kinds      []kindSpec        `yaml:"kinds"`
	Setup      []*yaml.Node      `yaml:"setup"`
	Namespaces *yaml.Node        `yaml:"namespaces"`
	Objects    *yaml.Node        `yaml:"objects"`
	Paths      map[string]string `yaml:"paths"`
	Cases      []caseSpec        `yaml:"cases"`
	Equivalent []Equivalent      `yaml:"equivalentMutants"`
}

// kindSpec is a custom kind. It has the keys of a rule's match.kinds entry, so that YAML's << can share them.
type kindSpec struct {
	Pos           diag.Pos
	Group         string     `yaml:"group"`
	Version       string     `yaml:"version"`
	Kind          string     `yaml:"kind"`
	Resource      string     `yaml:"resource"`
	PodTemplate   []string   `yaml:"podTemplate"`
	Replicas      []string   `yaml:"replicas"`
	ClusterScoped bool       `yaml:"clusterScoped"`
	Schema        *yaml.Node `yaml:"schema"`
}

// caseSpec is a case, or a group if it has Cases. A case without Steps is its own single step.
type caseSpec struct {
	Pos diag.Pos
	requestSpec
	From         *yaml.Node   `yaml:"from"`
	Namespace    string       `yaml:"namespace"`
	Workloads    *yaml.Node   `yaml:"workloads"`
	Values       *yaml.Node   `yaml:"values"`
	Features     []*yaml.Node `yaml:"features"`
	Since        *yaml.Node   `yaml:"since"`
	Offline      string       `yaml:"offline"`
	OfflineKinds []*yaml.Node `yaml:"offlineKinds"`
	Old          *editSpec    `yaml:"old"`
	Steps        []stepSpec   `yaml:"steps"`
	Cases        []caseSpec   `yaml:"cases"`
}

type stepSpec struct {
	Pos diag.Pos
	requestSpec
}

type requestSpec struct {
	editSpec
	Name        string     `yaml:"name"`
	Operation   string     `yaml:"operation"`
	Subresource string     `yaml:"subresource"`
	User        string     `yaml:"user"`
	Groups      []string   `yaml:"groups"`
	Now         *yaml.Node `yaml:"now"`
	Webhook     string     `yaml:"webhook"`
	Expect      string     `yaml:"expect"`
	Violations  []Expected `yaml:"violations"`
}

type editSpec struct {
	Set   *yaml.Node   `yaml:"set"`
	Unset []*yaml.Node `yaml:"unset"`
}

// isStep says whether any key is set that only a step can have.
func (r requestSpec) isStep() bool {
	return r.Operation != "" || r.Subresource != "" || r.Webhook != "" || r.Expect != "" || r.Violations != nil
}
