package check

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/diag"
)

// variable is a placeholder for Flux or envsubst to fill in.
var variable = regexp.MustCompile(`\$\{([A-Za-z_]\w*)`)

// isFreeText names the fields in which ${NAME} is most likely meant for a shell or for the program, and will stay as it is.
func isFreeText(key string) bool {
	switch key {
	case "command", "args", "env", "annotations", "data", "stringData", "httpHeaders", "managedFields", "status":
		return true
	default:
		return false
	}
}

// findVariable gives the first placeholder in a value, with its path.
func findVariable(value any) (name string, path []string) {
	switch typed := value.(type) {
	case string:
		if strings.Contains(typed, "${") {
			if match := variable.FindStringSubmatch(typed); match != nil {
				return match[1], nil
			}
		}
	case []any:
		for i, item := range typed {
			if name, path := findVariable(item); name != "" {
				return name, append([]string{strconv.Itoa(i)}, path...)
			}
		}
	case map[string]any:
		for key, item := range typed {
			if isFreeText(key) {
				continue
			}
			if found, below := findVariable(item); found != "" && (name == "" || key < path[0]) {
				name, path = found, append([]string{key}, below...)
			}
		}
	}
	return name, path
}

// isWritten is false for an object that a server has taken as it is.
func (t *trial) isWritten() bool {
	return t.document.Object.GetUID() == "" && t.document.Resource.Empty()
}

// heedVariable reports whether the object, as it is written, has a placeholder where a rule may look.
func (t *trial) heedVariable() bool {
	if !t.isWritten() {
		return false
	}
	name, path := findVariable(t.document.Object.Object)
	if name != "" {
		t.withdraw(t.unknownVariable(name, path))
	}
	return name != ""
}

// heedQuotedVariable finds a placeholder in free text that a rule has read after all, such as an annotation.
func (t *trial) heedQuotedVariable() {
	for _, v := range t.Violations {
		if match := variable.FindStringSubmatch(v.Message); match != nil && t.isWritten() && strings.Contains(fmt.Sprint(t.document.Object.Object), match[0]) {
			t.withdraw(t.unknownVariable(match[1], nil))
			return
		}
	}
}

func (t *trial) unknownVariable(name string, path []string) diag.Error {
	where := ""
	if path != nil {
		where = " in " + apiserver.FieldName(path)
	}
	return t.document.Error(path, fmt.Sprintf("%s has the variable ${%s}%s, whose value is not known", t.about(), name, where),
		"add the Flux Kustomization that sets it, and its substituteFrom, to the input, or pipe in the result")
}
