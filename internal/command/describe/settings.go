package describe

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// settings flattens a JSON object, as in "limits.max.memory 16Gi".
func settings(object json.RawMessage) []string {
	var fields map[string]json.RawMessage
	if json.Unmarshal(object, &fields) != nil {
		return nil
	}
	var all []string
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		inner := settings(fields[key])
		for _, setting := range inner {
			all = append(all, key+"."+setting)
		}
		if inner == nil {
			all = append(all, key+" "+plain(fields[key]))
		}
	}
	return all
}

func plain(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil && text != "" {
		return text
	}
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil || items == nil {
		return string(value)
	}
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = plain(item)
	}
	return "[" + strings.Join(words, ", ") + "]"
}
