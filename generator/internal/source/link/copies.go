package link

import (
	"maps"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/source/policy"
)

// copies gives, for each scope, the definitions that only repeat the shipped library's: they have its text, and read no
// name that means something else there. Such a definition stands for the shipped one, which the linker knows by name.
func (l *linker) copies(scopes []policy.Scope) []map[name]bool {
	originals := map[name]Definition{}
	for _, d := range definitionsOf(scopes[shipped]) {
		originals[d.name()] = d
	}
	all, changed := make([]map[name]bool, len(scopes)), map[name]bool{}
	for i := shipped + 1; i < len(scopes); i++ {
		all[i] = map[name]bool{}
		for _, d := range definitionsOf(scopes[i]) {
			original, found := originals[d.name()]
			changed[d.name()] = !found || original.Expr.Text != d.Expr.Text || !slices.Equal(original.Params, d.Params)
			if !changed[d.name()] {
				all[i][d.name()] = true
			}
		}
		for before := -1; before != len(all[i]); {
			before = len(all[i])
			maps.DeleteFunc(all[i], func(n name, _ bool) bool {
				changed[n] = slices.ContainsFunc(names(l.parse(originals[n].Expr)), func(read name) bool {
					return changed[name{strings.TrimPrefix(read.text, oldPrefix), read.isFunction}]
				})
				return changed[n]
			})
		}
	}
	return all
}
