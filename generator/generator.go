// Package generator compiles policies, each written once in CEL, to two Helm charts: lockstep, which renders rules as
// ValidatingAdmissionPolicies or Gatekeeper Constraints, and lockstep-templates, which holds their Rego.
//
// An error about a source has one line for each problem, as file:line:col: problem; fix.
package generator

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lockstep/lockstep/generator/internal/chart"
	"github.com/lockstep/lockstep/generator/internal/page"
	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/policies"
)

// Set is the shipped policies and a user's own.
type Set struct {
	policies []*policy.Policy
}

// Policy describes one policy of a Set.
type Policy struct {
	Name, Description string
	// Folder holds policy.yaml and the files beside it. Dir is its path, for messages.
	Folder fs.FS
	Dir    string
	// Shipped is whether the policy is one of lockstep's own.
	Shipped bool
}

// embedded names the embedded policies in messages, as they lie in the repository.
const embedded = "policies"

// Load reads the shipped policies, and those in dirs. Each holds NAME/policy.yaml, and may have shared CEL in lib/.
func Load(dirs ...string) (*Set, error) {
	return load(policy.Root{FS: policies.FS(), Name: embedded, Shipped: true, Compiled: true}, dirs)
}

// LoadCheckout is Load with the shipped policies read from a checkout of lockstep, and not from this program.
func LoadCheckout(checkout string, dirs ...string) (*Set, error) {
	dir := filepath.Join(checkout, embedded)
	return load(policy.Root{FS: os.DirFS(dir), Name: dir, Shipped: true}, dirs)
}

func load(shipped policy.Root, dirs []string) (*Set, error) {
	roots := []policy.Root{shipped}
	for _, dir := range dirs {
		roots = append(roots, policy.Root{FS: os.DirFS(dir), Name: dir})
	}
	loaded, err := policy.Load(roots...)
	if err != nil {
		return nil, err
	}
	return &Set{policies: loaded}, nil
}

// Policies lists the policies in order of name.
func (s *Set) Policies() []Policy {
	list := make([]Policy, len(s.policies))
	for i, p := range s.policies {
		list[i] = Policy{Name: p.Name, Description: p.Description, Folder: p.Folder, Dir: p.Dir, Shipped: p.Shipped}
	}
	return list
}

// Charts checks and compiles every policy that this program does not hold compiled. It gives the files of both charts, by
// paths such as lockstep/Chart.yaml.
func (s *Set) Charts() (map[string][]byte, error) {
	return buildCharts(s.policies, func(p *policy.Policy) (chart.Policy, error) { return compiled(p, true) })
}

// ChartsWithTemplates is Charts with the ConstraintTemplates of the named policies only. With none it is faster, and
// enough to render ValidatingAdmissionPolicies.
func (s *Set) ChartsWithTemplates(names ...string) (map[string][]byte, error) {
	return buildCharts(s.policies, func(p *policy.Policy) (chart.Policy, error) { return compiled(p, slices.Contains(names, p.Name)) })
}

// ChartsFor gives charts that can render only the rules of some policies, and those for Gatekeeper only with
// templates. It is the fastest. A user's own policies are checked all the same.
func (s *Set) ChartsFor(names []string, templates bool) (map[string][]byte, error) {
	return buildCharts(s.policies, func(p *policy.Policy) (chart.Policy, error) {
		if p.Compiled && !slices.Contains(names, p.Name) {
			return chart.Policy{Policy: &link.Policy{Source: p}}, nil
		}
		return compiled(p, templates)
	})
}

// Pages gives a Markdown page for each policy as NAME.md, and one for the shipped shared CEL as lib.md.
func (s *Set) Pages() map[string][]byte {
	pages := map[string][]byte{"lib.md": page.Library(s.policies[0].Scopes[0])}
	for _, p := range s.policies {
		pages[p.Name+".md"] = page.Policy(p)
	}
	return pages
}
