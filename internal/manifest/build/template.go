package build

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
)

// inTemplate places a rendered line at the template's line that has its key, or else its nearest parent's. A template is no
// YAML, so this goes by indentation.
func inTemplate(file, rendered string) manifest.Placer {
	texts := sync.OnceValues(func() (source, output []string) {
		template, _ := readRegular(file) // Helm has just read it
		return strings.Split(string(template), "\n"), strings.Split(rendered, "\n")
	})
	return func(at diag.Pos, object *unstructured.Unstructured, _ []string) diag.Pos {
		source, output := texts()
		found := 0
		if object != nil {
			found = documentStart(source, output, at.Line-1, object.GetKind())
		}
		from, parent := found, -1
		for _, wanted := range ancestry(output, at.Line-1) {
			i := findChild(source, from, parent, wanted)
			if i < 0 {
				break
			}
			found, from, parent = i, i+1, depth(source[i])
		}
		return diag.Pos{File: at.File, Line: found + 1}
	}
}

// span is the lines of one document.
type span struct{ start, end int }

func documentsOfKind(lines []string, kind string) (spans []span) {
	start := 0
	for end := range len(lines) + 1 {
		if end < len(lines) && !strings.HasPrefix(lines[end], "---") {
			continue
		}
		if slices.ContainsFunc(lines[start:end], func(line string) bool { return strings.TrimRight(line, " \r") == "kind: "+kind }) {
			spans = append(spans, span{start, end})
		}
		start = min(end+1, len(lines))
	}
	return spans
}

// documentStart finds the document of a template that has rendered a line. Of several of the kind it takes the one that has
// most lines in common with the rendered one and, among equals, the one in the same place.
func documentStart(source, output []string, line int, kind string) int {
	written := documentsOfKind(source, kind)
	if len(written) == 0 {
		return 0
	}
	best, most := written[0], -1
	if len(written) == 1 {
		return best.start
	}
	rendered := documentsOfKind(output, kind)
	place := slices.IndexFunc(rendered, func(s span) bool { return line < s.end })
	for i, candidate := range written {
		shared := 0
		for _, text := range source[candidate.start:candidate.end] {
			if place >= 0 && depth(text) >= 0 && !strings.Contains(text, "{{") {
				if shared--; slices.Contains(output[rendered[place].start:rendered[place].end], text) {
					shared += 2
				}
			}
		}
		if i == 0 || shared > most || shared == most && i <= place {
			best, most = candidate, shared
		}
	}
	return best.start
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
