package build

import (
	"context"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
)

// Unit is objects that are deployed together.
type Unit struct {
	// Name tells it from the other units, and stays the same in another checkout.
	Name string
	// Origin names its deployer or its values file, for a finding. It is empty for other units.
	Origin string
	// Namespace is that of an object that names none. It is empty if that is not known.
	Namespace string
	// Guessed says that a chart was rendered for the namespace "default" only because none is known.
	Guessed bool
	// Surroundings are its objects of the kinds that Options name.
	Surroundings []*manifest.Document
	// Source is nil if there is nothing to judge.
	Source manifest.Source

	parent, root *Unit
	children     []*Unit
	// at is the root's file, or the deployer.
	at diag.Pos
	// subject is the deployer's kind and name.
	subject string
	parts   []part
	// own are the files that mean nothing without it, and borrowed those that can be built without it. They are real paths.
	own, borrowed []string
	// withTests keeps a chart's test hooks, which a controller does not deploy.
	withTests bool
	// wanted is false for a unit that has nothing to do with the files that were named.
	wanted bool
	built  []manifest.Built

	rootState
}

// part builds one chart, kustomization or folder.
type part func(context.Context) []manifest.Built

func given(built []manifest.Built) part {
	return func(context.Context) []manifest.Built { return built }
}

// Unrelated is the Distance of two units that have no root in common.
const Unrelated = 1000

// Distance orders the other units by how surely they land in the same cluster: the unit itself, those that have deployed
// it, the others of its root, and the rest.
func (u *Unit) Distance(other *Unit) int {
	steps := 0
	for above := u; above != nil; above, steps = above.parent, steps+1 {
		if above == other {
			return steps
		}
	}
	if u.root != nil && u.root == other.root {
		return Unrelated - 1
	}
	return Unrelated
}

func (u *Unit) failed() bool {
	return slices.ContainsFunc(u.built, func(b manifest.Built) bool { return len(b.Problems)+len(b.NotJudged) > 0 })
}

// lack gives the reason why a part cannot be built. That of a deployer is put at the deployer.
func (u *Unit) lack(file, problem, fix string) []manifest.Built {
	switch {
	case u.subject == "":
		return lacking(diag.Pos{File: file}, u.about()+problem, fix)
	case file == "":
		return lacking(u.at, u.subject+": "+problem, fix)
	default:
		return lacking(u.at, u.subject+": "+file+": "+problem, fix)
	}
}

func (u *Unit) about() string {
	if u.Origin == "" {
		return ""
	}
	return "with " + u.Origin + ", "
}

// collect appends a unit and all that it deploys.
func (u *Unit) collect(units []*Unit) []*Unit {
	if u.wanted && !u.superseded && u.built != nil {
		u.Source = edited(manifest.Output(u.built), func(item *manifest.Item) {
			if item.Document != nil && !u.withTests && isTestHook(item.Document) {
				item.Document = nil
			}
		})
	}
	if !u.superseded {
		units = append(units, u)
	}
	for _, child := range u.children {
		units = child.collect(units)
	}
	return units
}

func isTestHook(d *manifest.Document) bool {
	hooks, isHook := d.Object.GetAnnotations()["helm.sh/hook"]
	return isHook && !slices.ContainsFunc(strings.Split(hooks, ","), func(hook string) bool { return !strings.HasPrefix(strings.TrimSpace(hook), "test") })
}

// edited passes each item of a source through a function, which may be called on several cores.
func edited(source manifest.Source, edit func(*manifest.Item)) manifest.Source {
	return func(yield func(manifest.Batch) bool) {
		for batch := range source {
			more := yield(func(yield func(manifest.Item) bool) {
				for item := range batch {
					if edit(&item); !yield(item) {
						return
					}
				}
			})
			if !more {
				return
			}
		}
	}
}
