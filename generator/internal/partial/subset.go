package partial

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"github.com/google/cel-go/common/types"
)

// Subset is the strings of a parameter that match a regular expression. The chart finds them, so that a VAP does not sort
// its constants for each request. Holes and switches then name a subset as they do a parameter.
type Subset struct {
	Of      string `json:"of"`
	Pattern string `json:"pattern"`
	// Fields, if there are any, make a record of each string.
	Fields map[string]SubsetField `json:"fields,omitempty"`
}

// SubsetField is a constant Text, or else the string itself, with the first occurrence of Without taken out.
type SubsetField struct {
	Text    string `json:"text,omitempty"`
	Without string `json:"without,omitempty"`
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

// records gives the subset that `SUBSET.map(each, {...})` is, if the chart can work out each field.
func (e *evaluator) records(over, each, keep, result *node) (s Subset, found bool) {
	if s, found = e.subsets[over.name]; !found || over.op != opParameter || s.Fields != nil || !keep.is(true) || result.op != opMap || result.isEmpty() {
		return s, false
	}
	s.Fields = map[string]SubsetField{}
	for entry := range slices.Chunk(result.args, 2) {
		name, isNamed := entry[0].text()
		field, isKnown := subsetField(entry[1], each)
		if !isNamed || !isKnown {
			return s, false
		}
		s.Fields[name] = field
	}
	return s, len(s.Fields) == len(result.args)/2
}

func subsetField(value, each *node) (SubsetField, bool) {
	if constant, _ := value.text(); constant != "" {
		return SubsetField{Text: constant}, true
	}
	if value.isCall("replace") && len(value.args) == 4 && value.args[0] == each && value.args[2].value == types.String("") && value.args[3].value == types.IntOne {
		without, isText := value.args[1].text()
		return SubsetField{Without: without}, isText
	}
	return SubsetField{}, value == each
}

func (e *evaluator) subset(s Subset, typ *types.Type) *node {
	for i := 1; ; i++ {
		name := fmt.Sprintf("%s_%d", s.Of, i)
		if known, taken := e.subsets[name]; !taken || reflect.DeepEqual(known, s) {
			e.subsets[name] = s
			return e.hole(name, typ)
		}
	}
}
