package partial

import (
	"fmt"
	"regexp"

	"github.com/google/cel-go/common/types"
)

// Subset is the strings of a parameter that match a regular expression. The chart finds them, so that a VAP does not sort
// its constants for each request. Holes and switches then name a subset as they do a parameter.
type Subset struct {
	Of      string `json:"of"`
	Pattern string `json:"pattern"`
}

// Subsets has, by name, those that the expressions so far have needed.
func (p *Program) Subsets() map[string]Subset { return p.subsets }

// matching gives the pattern in `params.NAME.filter(each, each.matches(PATTERN))`.
func (e *evaluator) matching(over, each, keep *node) (pattern string, found bool) {
	if e.options.Generic || over.op != opParameter || e.checked.Program.Params[over.name] == nil || !over.typ.IsExactType(types.NewListType(types.StringType)) {
		return "", false
	}
	if !keep.isCall("matches") || keep.args[0] != each {
		return "", false
	}
	pattern, isText := bare(keep.args[1]).text()
	_, err := regexp.Compile(pattern)
	return pattern, isText && err == nil
}

func (e *evaluator) subset(s Subset) *node {
	for i := 1; ; i++ {
		name := fmt.Sprintf("%s_%d", s.Of, i)
		if known, taken := e.subsets[name]; !taken || known == s {
			e.subsets[name] = s
			return e.hole(name, types.NewListType(types.StringType))
		}
	}
}
