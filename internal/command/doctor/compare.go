package doctor

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// difference gives the first field in which an installed object's spec is not the rendered one, or "".
// A field that only the installed object has counts too: one more match condition can switch a rule off.
func difference(rendered, installed *unstructured.Unstructured) string {
	return differ("spec", rendered.Object["spec"], installed.Object["spec"])
}

func differ(path string, want, got any) string {
	if isDefault(path, want) && isDefault(path, got) {
		return ""
	}
	wantMap, isMap := want.(map[string]any)
	if gotMap, ok := got.(map[string]any); ok && isMap {
		keys := slices.AppendSeq(slices.Collect(maps.Keys(wantMap)), maps.Keys(gotMap))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			if d := differ(path+"."+key, wantMap[key], gotMap[key]); d != "" {
				return d
			}
		}
		return ""
	}
	wantList, isList := want.([]any)
	if gotList, ok := got.([]any); ok && isList && len(wantList) == len(gotList) {
		for i := range wantList {
			if d := differ(fmt.Sprintf("%s[%s]", path, itemName(wantList[i], i)), wantList[i], gotList[i]); d != "" {
				return d
			}
		}
		return ""
	}
	if reflect.DeepEqual(want, got) {
		return ""
	}
	if w, g := short(want), short(got); w != "" && g != "" && w != g {
		return fmt.Sprintf("%s is %s, not %s", path, g, w)
	}
	return path + " differs"
}

func itemName(item any, index int) string {
	if fields, ok := item.(map[string]any); ok {
		if name, ok := fields["name"].(string); ok {
			return name
		}
	}
	return fmt.Sprint(index)
}

// short shows a value if it fits in a message.
func short(value any) string {
	if value == nil {
		return "unset"
	}
	if text, err := json.Marshal(value); err == nil && len(text) <= 70 {
		return string(text)
	}
	return ""
}

// isDefault reports whether a value says nothing: it is empty, or what the server fills in.
func isDefault(path string, value any) bool {
	// The keys in these are the user's: the server fills in none, and an empty value is a value.
	if strings.HasPrefix(path, "spec.parameters.") || strings.Contains(path, ".matchLabels.") {
		return value == nil
	}
	switch value := value.(type) {
	case nil:
		return true
	case []any:
		return len(value) == 0
	case map[string]any:
		for key, field := range value {
			if !isDefault(path+"."+key, field) {
				return false
			}
		}
		return true
	}
	filled, ok := map[string]any{
		"matchPolicy": "Equivalent", "failurePolicy": "Fail", "scope": "*", "enforcementAction": "deny", "legacySchema": false,
	}[path[strings.LastIndex(path, ".")+1:]]
	return ok && filled == value
}
