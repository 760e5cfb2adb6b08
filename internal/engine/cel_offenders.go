package engine

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
)

// Offender is one of the things that fail a validation. The API server names only the first.
type Offender struct {
	// Container and Message may be empty.
	Container, Message string
	// Field is the path of what is wrong. It may start with $pod or $container.
	Field []string
}

func (r *celRecord) noteOffenders(v Violation, list plugincel.ConditionEvaluator) {
	for _, result := range r.lists(list) {
		if r.offenders == nil {
			r.offenders = map[Violation][]Offender{}
		}
		r.offenders[v] = offendersIn(result.EvalResult)
	}
}

// offendersIn reads a record, or lists of them to any depth.
func offendersIn(value ref.Val) []Offender {
	if record, isRecord := value.(traits.Mapper); isRecord {
		o := Offender{Container: textOf(record.Get(types.String("container"))), Message: textOf(record.Get(types.String("message")))}
		for _, step := range elementsOf(record.Get(types.String("field"))) {
			o.Field = append(o.Field, textOf(step))
		}
		return []Offender{o}
	}
	var all []Offender
	for _, element := range elementsOf(value) {
		all = append(all, offendersIn(element)...)
	}
	return all
}

func elementsOf(value ref.Val) (elements []ref.Val) {
	if list, isList := value.(traits.Lister); isList {
		for it := list.Iterator(); it.HasNext() == types.True; {
			elements = append(elements, it.Next())
		}
	}
	return elements
}

func textOf(value ref.Val) string {
	text, _ := value.(types.String)
	return string(text)
}
