package diff

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/lockstep/lockstep/internal/chartmeta"
)

// parameter is one that a policy declares.
type parameter struct {
	Path      []string            `json:"path"`
	Type      string              `json:"type"`
	Items     string              `json:"items"`
	Enum      []string            `json:"enum"`
	Direction chartmeta.Direction `json:"direction"`
}

// compareParams takes two rules' params, with their defaults filled in.
func (p *policy) compareParams(before, after json.RawMessage) (found []finding) {
	for _, parameter := range p.Parameters {
		found = append(found, parameter.compare(valueAt(before, parameter.Path), valueAt(after, parameter.Path))...)
	}
	for i, f := range found {
		if f.ways&opaque != 0 {
			found[i].remark = cmp.Or(f.remark, "The policy declares no direction for that.")
		}
	}
	return found
}

func valueAt(value json.RawMessage, path []string) json.RawMessage {
	for _, key := range path {
		value = fieldsOf(value)[key]
	}
	return value
}

// fieldsOf is nil for what is no JSON object.
func fieldsOf(value json.RawMessage) (fields map[string]json.RawMessage) {
	_ = json.Unmarshal(value, &fields)
	return fields
}

// overlay merges an exception's params over a rule's, as the chart does.
func overlay(base, patch json.RawMessage) json.RawMessage {
	fields, over := fieldsOf(base), fieldsOf(patch)
	switch {
	case patch == nil || string(patch) == "null":
		return base
	case fields == nil || over == nil:
		return patch
	}
	for key, value := range over {
		fields[key] = overlay(fields[key], value)
	}
	merged, _ := json.Marshal(fields) // each field is JSON
	return merged
}

func (p parameter) compare(before, after json.RawMessage) []finding {
	name := strings.Join(p.Path, ".")
	switch p.Type {
	case "array":
		return p.compareLists(name, itemsOf(before), itemsOf(after))
	case "resources", "ratios", "patterns", "map":
		return p.compareMappings(name+".", textsOf(before), textsOf(after))
	}
	return p.compareValues(name, text(before), text(after))
}

func textsOf(mapping json.RawMessage) map[string]string {
	texts := map[string]string{}
	for key, value := range fieldsOf(mapping) {
		texts[key] = text(value)
	}
	return texts
}

func (p parameter) compareMappings(prefix string, before, after map[string]string) (found []finding) {
	for _, key := range keysOf(before, after) {
		old, had := before[key]
		value, has := after[key]
		switch {
		case !had:
			found = append(found, finding{text: goes(prefix+key, "", shown(value)), ways: declared(p.Direction.Key)})
		case !has:
			found = append(found, finding{text: goes(prefix+key, shown(old), ""), ways: declared(p.Direction.Key).reversed()})
		default:
			found = append(found, p.compareValues(prefix+key, old, value)...)
		}
	}
	return found
}

func (p parameter) compareValues(name, before, after string) []finding {
	sign, ordered := p.order(before, after)
	if before == after || ordered && sign == 0 {
		return nil
	}
	f := finding{text: goes(name, shown(before), shown(after)), ways: declared(p.Direction.More).times(sign)}
	switch {
	case p.Type == "patterns":
		f.ways, f.remark = unknown, "Regular expressions are not compared."
	case !ordered && p.Direction.More == chartmeta.Both:
		f.ways = either
	case !ordered:
		f.ways = unknown
	}
	return []finding{f}
}

// order is positive if the value after is more, and zero if the two mean the same.
func (p parameter) order(before, after string) (sign int, ordered bool) {
	scale := p.Enum
	switch {
	case slices.Contains([]string{"integer", "quantity", "resources", "ratios"}, p.Type):
		a, errA := resource.ParseQuantity(before)
		b, errB := resource.ParseQuantity(after)
		return b.Cmp(a), errA == nil && errB == nil
	case p.Direction.As == chartmeta.AsDuration:
		a, errA := time.ParseDuration(before)
		b, errB := time.ParseDuration(after)
		return cmp.Compare(b, a), errA == nil && errB == nil
	case p.Type == "boolean":
		scale = []string{"false", "true"}
	}
	a, b := slices.Index(scale, before), slices.Index(scale, after)
	return b - a, a >= 0 && b >= 0
}

// compareAmounts compares a quota, or one side of the container defaults.
func compareAmounts(prefix string, before, after corev1.ResourceList, d chartmeta.Direction) []finding {
	if maps.EqualFunc(before, after, resource.Quantity.Equal) {
		return nil
	}
	texts := func(amounts corev1.ResourceList) map[string]string {
		all := map[string]string{}
		for name, amount := range amounts {
			all[string(name)] = amount.String()
		}
		return all
	}
	return parameter{Type: "resources", Direction: d}.compareMappings(prefix, texts(before), texts(after))
}
