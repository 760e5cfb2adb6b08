package diff

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// goes words a change of one value. The empty text stands for a value that is not set.
func goes(name, before, after string) string {
	switch {
	case before == "":
		return fmt.Sprintf("%s is newly set to %s", name, short(after))
	case after == "":
		return fmt.Sprintf("%s of %s is removed", name, short(before))
	}
	return fmt.Sprintf("%s goes from %s to %s", name, short(before), short(after))
}

func short(text string) string {
	const longest = 200
	if letters := []rune(text); len(letters) > longest {
		return string(letters[:longest]) + "..."
	}
	return text
}

// shown is a user's text, in quotes if it could not be told from the sentence around it.
func shown(text string) string {
	if text == "" || strings.ContainsAny(text, " ,\"") {
		return strconv.Quote(text)
	}
	return text
}

// some lists the first few items.
func some(items []string) string {
	const most = 5
	if len(items) > most+1 {
		items = append(slices.Clone(items[:most]), fmt.Sprintf("%d more", len(items)-most))
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func keysOf[K ~string, V any](a, b map[K]V) []K {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// text is a JSON value as a values file would have it.
func text(value json.RawMessage) string {
	var plain string
	if json.Unmarshal(value, &plain) != nil {
		return string(value)
	}
	return plain
}

// The ways in which flatten reads a list.
const (
	inOrder  = true
	anyOrder = false
)

// flatten gives the leaves of a value's JSON by their dotted names. Null is no leaf.
func flatten[T any](value T, ordered bool) map[string]string {
	leaves := map[string]string{}
	var visit func(name string, value json.RawMessage)
	visit = func(name string, value json.RawMessage) {
		var fields map[string]json.RawMessage
		var items []json.RawMessage
		switch {
		case json.Unmarshal(value, &fields) == nil:
			for key, field := range fields {
				visit(name+"."+key, field)
			}
		case json.Unmarshal(value, &items) == nil:
			words := each(items, text)
			if !ordered {
				slices.Sort(words)
			}
			leaves[name[1:]] = "[" + strings.Join(words, ", ") + "]"
		default:
			leaves[name[1:]] = shown(text(value))
		}
	}
	data, _ := json.Marshal(value) // every value here was read from JSON
	visit("", data)
	return leaves
}

// compareLeaves gives a finding for each leaf that differs.
func compareLeaves(prefix string, before, after map[string]string, may ways) (found []finding) {
	for _, key := range keysOf(before, after) {
		if before[key] != after[key] {
			found = append(found, finding{text: goes(prefix+key, before[key], after[key]), ways: may})
		}
	}
	return found
}
