package build

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
)

// inTemplate places a rendered line at the template's line that has its key, or else its nearest parent's. A template is no
// YAML, so this goes by indentation.
func inTemplate(template, rendered string) manifest.Placer {
	if template == "" {
		return nil
	}
	return func(at diag.Pos, object *unstructured.Unstructured, _ []string) diag.Pos {
		source, kind := strings.Split(template, "\n"), ""
		if object != nil {
			kind = object.GetKind()
		}
		found := documentStart(source, kind)
		from, parent := found, -1
		for _, wanted := range ancestry(strings.Split(rendered, "\n"), at.Line-1) {
			i := findChild(source, from, parent, wanted)
			if i < 0 {
				break
			}
			found, from, parent = i, i+1, depth(source[i])
		}
		return diag.Pos{File: at.File, Line: found + 1}
	}
}

// documentStart finds the first document of a kind.
func documentStart(lines []string, kind string) int {
	i := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "kind: "+kind && line[0] != ' ' })
	for i > 0 && !strings.HasPrefix(lines[i-1], "---") {
		i--
	}
	return max(i, 0)
}

// depth is a line's indentation, or -1 if it has no key. An item lies between its list's key and its own other fields.
func depth(line string) int {
	text := strings.TrimLeft(line, " ")
	switch indent := len(line) - len(text); {
	case strings.TrimSpace(text) == "" || text[0] == '#' || strings.HasPrefix(text, "{{"):
		return -1
	case strings.HasPrefix(text, "- "):
		return indent + 1
	default:
		return indent
	}
}

// ancestry gives a line after those of its parents.
func ancestry(lines []string, i int) (chain []string) {
	for i = min(i, len(lines)-1); i >= 0; i-- {
		if d := depth(lines[i]); d >= 0 && (chain == nil || d < depth(chain[0])) {
			chain = slices.Insert(chain, 0, lines[i])
		}
	}
	return chain
}

// findChild looks within a parent's block for the same line, then for one with its key and an action, then with its key.
func findChild(lines []string, from, parent int, wanted string) int {
	key, _, _ := strings.Cut(wanted, ":")
	templated, plain := -1, -1
	for i := from; i < len(lines) && !strings.HasPrefix(lines[i], "---"); i++ {
		switch d := depth(lines[i]); {
		case d >= 0 && d <= parent:
			return firstFound(templated, plain)
		case strings.TrimRight(lines[i], " \r") == strings.TrimRight(wanted, " \r"):
			return i
		case !strings.HasPrefix(lines[i], key+":"):
		case templated < 0 && strings.Contains(lines[i], "{{"):
			templated = i
		case plain < 0 && !strings.HasPrefix(strings.TrimSpace(key), "- "): // another item, if it is written out
			plain = i
		}
	}
	return firstFound(templated, plain)
}

// firstFound gives the first index that was found.
func firstFound(first, second int) int {
	if first >= 0 {
		return first
	}
	return second
}
