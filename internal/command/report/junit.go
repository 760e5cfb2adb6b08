package report

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/engine"
)

// junit has one test case for each object, and one for each error. The counts come first, so the cases wait here,
// compressed.
type junit struct {
	out           *bufio.Writer
	strict, fleet bool

	packed                           bytes.Buffer
	cases                            *flate.Writer
	tests, failures, errors, skipped int
}

func newJUnit(out *bufio.Writer, strict, fleet bool) *junit {
	j := &junit{out: out, strict: strict, fleet: fleet}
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
		j.skipped++
		j.write(junitCase{
			Name: cmp.Or(problem.Pos.String(), "input"), File: problem.Pos.File, Line: problem.Pos.Line,
			Skipped: &junitOutcome{Message: withoutPlace(problem)},
		})
	}
	if r.Effects != nil {
		for _, o := range r.Effects.OverQuota {
			j.failures++
			j.write(junitCase{Name: title("ResourceQuota", o.Namespace, o.Resource), Failure: &junitOutcome{Message: overQuota(o), Type: "ResourceQuota"}})
		}
	}
	s := r.Subject
	if s == nil {
		return
	}
	c := junitCase{Name: title(s.Kind, s.Namespace, s.Name), File: s.File, Line: s.Line}
	if j.fleet {
		c.ClassName = s.Cluster
	}
	var failing, passing []string
	for _, v := range r.Violations {
		line := place(s.At(v).File, s.At(v).Line) + v.Action + ": " + headline(s, v)
		if v.Action != engine.Deny && !j.strict {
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
	if !r.InScope {
		j.skipped++
		c.Skipped = &junitOutcome{Message: "no rule applies"}
	} else if r.Folded && len(r.Violations) == 0 {
		j.skipped++
		c.Skipped = &junitOutcome{Message: "its fault is reported once for " + s.Owner}
	}
	j.write(c)
}

func (j *junit) write(c junitCase) {
	j.tests++
	c.ClassName = cmp.Or(c.File, c.ClassName, "cluster")
	encoded, err := xml.Marshal(c)
	if err != nil {
		panic(err) // the type always has an XML form
	}
	_, _ = fmt.Fprintf(j.cases, "    %s\n", encoded) // into memory
}

func (j *junit) end(Summary) {
	counts := fmt.Sprintf(`name="lockstep check" tests="%d" failures="%d" errors="%d"`, j.tests, j.failures, j.errors)
	write(j.out, xml.Header, "<testsuites ", counts, ">\n", fmt.Sprintf("  <testsuite %s skipped=\"%d\">\n", counts, j.skipped))
	// Only the write to out can fail, and out keeps that error.
	_ = j.cases.Close()
	_, _ = io.Copy(j.out, flate.NewReader(&j.packed))
	write(j.out, "  </testsuite>\n</testsuites>\n")
}
