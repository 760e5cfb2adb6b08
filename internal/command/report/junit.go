package report

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/xml"
	"fmt"
	"hash/maphash"
	"io"
	"path/filepath"
	"strings"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/engine"
)

// junit has one test case for each object, and one for each error. The counts come first, so the cases wait here,
// compressed.
type junit struct {
	out *bufio.Writer
	Options
	// names counts the cases by a hash of their name.
	names map[uint64]int
	seed  maphash.Seed

	packed                           bytes.Buffer
	cases                            *flate.Writer
	tests, failures, errors, skipped int
}

func newJUnit(out *bufio.Writer, o Options) *junit {
	j := &junit{out: out, Options: o, names: map[uint64]int{}, seed: maphash.MakeSeed()}
	j.cases, _ = flate.NewWriter(&j.packed, flate.BestSpeed) // fails only for an unknown level
	return j
}

type junitCase struct {
	XMLName   xml.Name      `xml:"testcase"`
	Name      string        `xml:"name,attr"`
	ClassName string        `xml:"classname,attr"`
	File      string        `xml:"file,attr,omitempty"`
	Line      int           `xml:"line,attr,omitempty"`
	Failure   *junitOutcome `xml:"failure"`
	Error     *junitOutcome `xml:"error"`
	Skipped   *junitOutcome `xml:"skipped"`
	Output    string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

func (j *junit) add(r check.Result) {
	for _, problem := range r.Problems {
		j.errors++
		j.write(junitCase{
			Name: cmp.Or(problem.Pos.String(), "input"), File: problem.Pos.File, Line: problem.Pos.Line,
			Error: &junitOutcome{Message: withoutPlace(problem), Text: problem.Error()},
		})
	}
	for _, problem := range Unjudged(r.NotJudged) {
		j.unjudged(junitCase{Name: cmp.Or(problem.Pos.String(), "input"), File: problem.Pos.File, Line: problem.Pos.Line}, withoutPlace(problem))
	}
	if r.Effects != nil {
		for _, o := range r.Effects.OverQuota {
			j.failures++
			j.write(junitCase{Name: title("ResourceQuota", o.Namespace, o.Resource), Failure: &junitOutcome{Message: overQuota(o), Type: "ResourceQuota"}})
		}
	}
	for _, w := range waitingOf(r.Effects, true) {
		j.failures++
		j.write(junitCase{Name: title("Budget", w.Namespace, w.Budget), Failure: &junitOutcome{Message: waiting(w), Type: "Budget"}})
	}
	s := r.Subject
	if s == nil {
		return
	}
	c := junitCase{Name: title(s.Kind, s.Namespace, s.Name), File: s.File, Line: s.Line}
	if s.Origin != "" {
		c.Name += " of " + s.Origin
	} else if s.Kustomization != "" {
		c.Name += " of " + filepath.Dir(s.Kustomization)
	}
	if j.Clusters != nil {
		c.ClassName = s.Cluster
	}
	var failing, passing []string
	for _, v := range r.Violations {
		line := place(s.At(v).File, s.At(v).Line) + v.Action + ": " + headline(s, v)
		if v.Action != engine.Deny && !j.Strict {
			passing = append(passing, line)
			continue
		}
		if failing = append(failing, line); c.Failure == nil {
			j.failures++
			c.Failure = &junitOutcome{Message: v.Message, Type: v.Rule}
		}
		c.Failure.Text = strings.Join(failing, "\n")
	}
	for _, e := range r.Excused {
		passing = append(passing, "excused: "+excuse(s, e))
	}
	c.Output = strings.Join(passing, "\n")
	switch {
	case r.Uncovered && j.Strict:
		j.failures++
		c.Failure = &junitOutcome{Message: uncovered(s.Namespace), Type: "uncovered"}
	case !r.InScope:
		j.skipped++
		c.Skipped = &junitOutcome{Message: "no rule applies"}
	case r.Folded && len(r.Violations) == 0:
		j.skipped++
		c.Skipped = &junitOutcome{Message: "its violation is reported once for " + s.Owner}
	}
	j.write(c)
}

// unjudged writes an error or, where that is allowed, a skipped case.
func (j *junit) unjudged(c junitCase, message string) {
	if j.AllowUnjudged {
		j.skipped++
		c.Skipped = &junitOutcome{Message: message}
	} else {
		j.errors++
		c.Error = &junitOutcome{Message: message}
	}
	j.write(c)
}

// write numbers a case whose name is taken, since CI systems show only one case of a name.
func (j *junit) write(c junitCase) {
	j.tests++
	c.ClassName = cmp.Or(c.File, c.ClassName, "cluster")
	key := maphash.String(j.seed, c.Name)
	if j.names[key]++; j.names[key] > 1 {
		c.Name += fmt.Sprintf(" (%d)", j.names[key])
	}
	encoded, err := xml.Marshal(c)
	if err != nil {
		panic(err) // the type always has an XML form
	}
	_, _ = fmt.Fprintf(j.cases, "    %s\n", encoded) // into memory
}

func (j *junit) end(s Summary) {
	if s.NoRuleApplied {
		j.unjudged(junitCase{Name: "a rule applies", ClassName: "input"}, NoRule(s))
	}
	counts := fmt.Sprintf(`name="lockstep check" tests="%d" failures="%d" errors="%d"`, j.tests, j.failures, j.errors)
	write(j.out, xml.Header, "<testsuites ", counts, ">\n", fmt.Sprintf("  <testsuite %s skipped=\"%d\">\n", counts, j.skipped))
	// Only the write to out can fail, and out keeps that error.
	_ = j.cases.Close()
	_, _ = io.Copy(j.out, flate.NewReader(&j.packed))
	write(j.out, "  </testsuite>\n</testsuites>\n")
}
