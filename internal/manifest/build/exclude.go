package build

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Patterns are the lines of a .gitignore. They serve as a flag that may be repeated.
type Patterns []pattern

type pattern struct {
	line, glob        string
	negated, onlyDirs bool
}

// Set adds a line.
func (ps *Patterns) Set(line string) error {
	p := pattern{line: line}
	text := strings.TrimRight(line, " ")
	text, p.negated = strings.CutPrefix(text, "!")
	text, p.onlyDirs = strings.CutSuffix(text, "/")
	if anchored := strings.Contains(text, "/"); !anchored && text != "" {
		text = "**/" + text
	}
	// Git has no braces, and its dir/** is what lies inside. A shell's completion gives ./dir.
	p.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(strings.TrimPrefix(text, "./"), "/"))
	if strings.HasSuffix(p.glob, "/**") {
		p.glob += "/*"
	}
	if p.glob == "" || !doublestar.ValidatePattern(p.glob) {
		return fmt.Errorf("%q is not a valid pattern; write it as a line of a .gitignore", line)
	}
	*ps = append(*ps, p)
	return nil
}

func (ps *Patterns) String() string {
	var lines []string
	for _, p := range *ps {
		lines = append(lines, p.line)
	}
	return strings.Join(lines, ",")
}

// Type names the flag's value.
func (*Patterns) Type() string { return "PATTERN" }

// Match reports whether an entry is left out. The last line that matches decides.
func (ps Patterns) Match(relative string, isDir bool) (excluded bool) {
	for _, p := range ps {
		if (isDir || !p.onlyDirs) && doublestar.MatchUnvalidated(p.glob, filepath.ToSlash(relative)) {
			excluded = !p.negated
		}
	}
	return excluded
}

// covers is Match for a file that no walk has come to, so its folders count too.
func (ps Patterns) covers(root, file string) bool {
	relative, err := filepath.Rel(root, file)
	for isDir := false; err == nil && filepath.IsLocal(relative) && relative != "."; relative, isDir = filepath.Dir(relative), true {
		if ps.Match(relative, isDir) {
			return true
		}
	}
	return false
}
