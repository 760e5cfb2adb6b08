package report

import (
	"bufio"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
)

const excusedAction = "excused"

// checkPage keeps the findings until the end, because the totals come first.
type checkPage struct {
	out     *bufio.Writer
	Version string
	Fleet   bool

	Summary
	Findings []finding
	Causes   []cause
	Totals   []totals
	// Gaps say what was not judged. Caps, Notes and Tenancy are the Effects.
	Gaps, Caps, Notes, Tenancy []string
}

type finding struct{ Action, Cluster, Namespace, Rule, Subject, Place, Message, Excuse string }

// cause is the findings that have one rule, action and message, and so most likely one remedy.
type cause struct {
	Action, Rule, Message string
	Findings              []finding
}

type totals struct {
	By   string
	Rows []total
}

// total counts findings, of which an object may have several.
type total struct {
	Name                       string
	Deny, Warn, Audit, Excused int
}

func newFinding(s *check.Subject, v check.Violation) finding {
	return finding{
		Action: v.Action, Cluster: s.Cluster, Namespace: s.Namespace, Rule: v.Rule, Message: strings.TrimPrefix(v.Message, v.Rule+": "),
		Subject: strings.TrimSuffix(headline(s, v), ": "+v.Message), Place: strings.TrimSuffix(place(s.At(v).File, s.At(v).Line), ": "),
	}
}

func (p *checkPage) add(r check.Result) {
	for _, v := range r.Violations {
		p.Findings = append(p.Findings, newFinding(r.Subject, v))
	}
	for _, e := range r.Excused {
		f := newFinding(r.Subject, e.Violation)
		f.Action, f.Excuse = excusedAction, strings.TrimSpace(strings.TrimPrefix(excuse(r.Subject, e), headline(r.Subject, e.Violation)))
		p.Findings = append(p.Findings, f)
	}
}

func (p *checkPage) end(s Summary) {
	p.Summary = s
	var clusters []string
	for _, cluster := range s.Clusters {
		if cluster.Error == "" {
			clusters = append(clusters, cluster.Name)
		} else if !slices.ContainsFunc(s.Problems, func(problem diag.Error) bool { return strings.Contains(problem.Error(), cluster.Error) }) {
			p.Gaps = append(p.Gaps, within(cluster.Name)+cluster.Error)
		}
	}
	for _, problem := range slices.Concat(s.Problems, Unjudged(s.NotJudged)) {
		p.Gaps = append(p.Gaps, problem.Error())
	}
	if len(s.Uncovered) > 0 {
		p.Gaps = append(p.Gaps, uncovered(s.Uncovered...))
	}
	if s.Effects != nil {
		for _, o := range s.OverQuota {
			p.Caps = append(p.Caps, overQuota(o))
		}
		for _, w := range s.Stranded() {
			p.Caps = append(p.Caps, waiting(w))
		}
		p.Tenancy = tenancyNotes(s.Effects)
		for _, d := range s.Defaulted {
			p.Notes = append(p.Notes, defaulted(d))
		}
	}
	if p.Fleet || slices.ContainsFunc(p.Findings, func(f finding) bool { return f.Cluster != "" }) {
		p.total("cluster", func(f finding) string { return f.Cluster }, clusters...)
	}
	p.total("rule", func(f finding) string { return f.Rule })
	p.total("namespace", func(f finding) string { return f.Namespace })
	p.Causes = causesOf(p.Findings)

	// The template is this package's own, so only a write can fail, and out keeps that error.
	_ = writePage(p.out, "check.html", p)
}

// causesOf puts the strongest action first, and then what most objects have.
func causesOf(findings []finding) (causes []cause) {
	positions := map[[3]string]int{}
	for _, f := range findings {
		key := [3]string{f.Action, f.Rule, f.Message}
		if _, known := positions[key]; !known {
			positions[key], causes = len(causes), append(causes, cause{Action: f.Action, Rule: f.Rule, Message: f.Message})
		}
		causes[positions[key]].Findings = append(causes[positions[key]].Findings, f)
	}
	order := []string{engine.Deny, engine.Warn, engine.Audit, excusedAction}
	slices.SortStableFunc(causes, func(a, b cause) int {
		return cmp.Or(slices.Index(order, a.Action)-slices.Index(order, b.Action), len(b.Findings)-len(a.Findings), cmp.Compare(a.Rule, b.Rule))
	})
	return causes
}

// total adds a table, the worst first. The names have a row even with no finding.
func (p *checkPage) total(by string, key func(finding) string, names ...string) {
	rows := map[string]total{}
	for _, name := range names {
		rows[name] = total{Name: name}
	}
	for _, f := range p.Findings {
		row := rows[key(f)]
		switch row.Name = key(f); f.Action {
		case engine.Deny:
			row.Deny++
		case engine.Warn:
			row.Warn++
		case engine.Audit:
			row.Audit++
		default:
			row.Excused++
		}
		rows[row.Name] = row
	}
	if len(rows) > 0 {
		p.Totals = append(p.Totals, totals{by, slices.SortedFunc(maps.Values(rows), func(a, b total) int {
			return cmp.Or(b.Deny-a.Deny, b.Warn-a.Warn, b.Audit-a.Audit, cmp.Compare(a.Name, b.Name))
		})})
	}
}
