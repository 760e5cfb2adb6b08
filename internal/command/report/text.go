package report

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
)

// WantsColour reports whether w is a terminal whose user has not asked for plain text.
func WantsColour(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// Plain escapes control characters, so that a name in a manifest can neither forge a line nor drive the terminal.
func Plain(s string) string {
	if !strings.ContainsFunc(s, unicode.IsControl) {
		return s
	}
	var plain strings.Builder
	for _, r := range s {
		if unicode.IsControl(r) {
			plain.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			plain.WriteRune(r)
		}
	}
	return plain.String()
}

type painter bool

const (
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

func (p painter) in(colour, s string) string {
	if !p {
		return s
	}
	return "\x1b[1;" + colour + "m" + s + "\x1b[0m"
}

// place reads "file:line: ", or is empty for an object from a cluster.
func place(file string, line int) string {
	if file == "" {
		return ""
	}
	return Plain(diag.Pos{File: file, Line: line}.String()) + ": "
}

type text struct {
	out   *bufio.Writer
	paint painter
	fleet bool
}

func (t text) place(s *check.Subject) string {
	if t.fleet {
		return Plain(within(s.Cluster))
	}
	return place(s.File, s.Line)
}

func (t text) add(r check.Result) {
	for _, v := range r.Violations {
		colour := cyan
		switch v.Action {
		case engine.Deny:
			colour = red
		case engine.Warn:
			colour = yellow
		}
		write(t.out, t.place(r.Subject.At(v)), t.paint.in(colour, v.Action), ": ", Plain(headline(r.Subject, v)), "\n")
	}
	for _, e := range r.Excused {
		write(t.out, t.place(r.Subject.At(e.Violation)), t.paint.in(green, "excused"), ": ", Plain(excuse(r.Subject, e)), "\n")
	}
}

func (t text) end(s Summary) {
	if s.Effects != nil {
		for _, d := range s.Defaulted {
			write(t.out, t.paint.in(cyan, "note"), ": ", Plain(defaulted(d)), "\n")
		}
		for _, note := range tenancyNotes(s.Effects) {
			write(t.out, t.paint.in(cyan, "note"), ": ", Plain(note), "\n")
		}
		for _, w := range s.Stranded() {
			write(t.out, t.paint.in(red, "waiting"), ": ", Plain(waiting(w)), "\n")
		}
		for _, o := range s.OverQuota {
			write(t.out, t.paint.in(red, "over quota"), ": ", Plain(overQuota(o)), "\n")
		}
	}
	t.clusters(s)
	if s.Checked == 0 && s.Effects == nil {
		return
	}
	if len(s.Uncovered) > 0 {
		write(t.out, t.paint.in(yellow, "uncovered"), ": ", Plain(uncovered(s.Uncovered...)), "\n")
	}
	var outcomes []string
	for _, part := range []struct {
		count        int
		word, colour string
	}{{s.Denied, "denied", red}, {s.Warned, "warned", yellow}, {s.Audited, "audited", cyan}} {
		if part.count > 0 {
			outcomes = append(outcomes, t.paint.in(part.colour, fmt.Sprintf("%d %s", part.count, part.word)))
		}
	}
	switch {
	case s.InScope == 0:
		outcomes = append(outcomes, t.paint.in(yellow, "no rule applied"))
	case outcomes == nil:
		outcomes = append(outcomes, t.paint.in(green, "no violations"))
	}
	if s.Excused > 0 {
		outcomes = append(outcomes, fmt.Sprintf("%d excused", s.Excused))
	}
	if s.OverQuotas() > 0 {
		outcomes = append(outcomes, t.paint.in(red, fmt.Sprintf("%d over quota", s.OverQuotas())))
	}
	if stranded := len(s.Stranded()); stranded > 0 {
		outcomes = append(outcomes, t.paint.in(red, fmt.Sprintf("%d waiting with Pods", stranded)))
	}
	if len(s.NotJudged) > 0 {
		outcomes = append(outcomes, t.paint.in(yellow, fmt.Sprintf("%d not judged", len(s.NotJudged))))
	}
	if len(s.Problems) > 0 {
		outcomes = append(outcomes, t.paint.in(red, Count(len(s.Problems), "error")+" in the input"))
	}
	write(t.out, fmt.Sprintf("%s checked, %d in scope of a rule: %s\n", Count(s.Checked, "object"), s.InScope, strings.Join(outcomes, ", ")))
}

// clusters puts a fleet's counts side by side.
func (t text) clusters(s Summary) {
	if s.Clusters == nil {
		return
	}
	// Only the write to out can fail, and out keeps that error.
	table := tabwriter.NewWriter(t.out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "CLUSTER\tCHECKED\tIN SCOPE\tDENIED\tWARNED\tAUDITED")
	for _, c := range s.Clusters {
		if c.Error != "" {
			_, _ = fmt.Fprintf(table, "%s\tnot checked\t-\t-\t-\t-\n", Plain(c.Name))
		} else {
			_, _ = fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\n", Plain(c.Name), c.Checked, c.InScope, c.Denied, c.Warned, c.Audited)
		}
	}
	_ = table.Flush()
}
