package render

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/values"
)

// unknownWord is how the chart lists the choices for a word that it does not know.
var unknownWord = regexp.MustCompile(`^(unknown \w+ "(.*)"); use one of (.*)$`)

// locateFailure adds places to the lines, each `KEY: problem`, with which the chart refuses values.
func locateFailure(err error, v *values.File) error {
	_, lines, found := strings.Cut(err.Error(), "bad values:\n")
	if !found {
		return fmt.Errorf("rendering %s: %w", v.Name, err)
	}
	var problems diag.List
	for line := range strings.Lines(lines) {
		key, problem, _ := strings.Cut(strings.TrimSpace(line), ": ")
		fix := ""
		if match := unknownWord.FindStringSubmatch(problem); match != nil {
			problem, fix = match[1], diag.Suggest(match[2], strings.Split(match[3], ", "))
		}
		problems.Add(v.Locate(v.Split(key)...), key+": "+problem, fix)
	}
	return problems.Err()
}

func locateWarnings(lines []string, v *values.File) diag.List {
	var warnings diag.List
	for _, line := range lines {
		key, warning, _ := strings.Cut(line, ": ")
		warnings.Add(v.Locate(v.Split(key)...), "warning: "+warning, "")
	}
	return warnings
}
