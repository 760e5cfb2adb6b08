// Package report writes what check and explain found, for people and for other programs. Results are written as they
// come, so that memory does not grow with the input.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
)

// Formats lists what New takes.
func Formats() []string { return []string{"text", "json", "junit", "sarif", "exceptions", "html"} }

// Options says how to write.
type Options struct {
	Format string
	Colour bool
	// Strict counts warn and audit violations, and workloads that no rule covers, as failures.
	Strict bool
	// AllowUnjudged makes a warning of what was not judged, and of a run in which no rule applied.
	AllowUnjudged bool
	// Live says that the objects come from clusters, and Changed that they are those of a few changed files.
	Live, Changed bool
	// WithoutRules says that the values have only tiers, so that no rule is expected to apply.
	WithoutRules bool
	Version      string
	// Clusters are the contexts of a fleet, in order. They are nil for a single cluster.
	Clusters []string
	// Exceptions are the names that the values' own have taken.
	Exceptions []string
	// RulesFile is where a format that needs a file puts a finding that has none.
	RulesFile string
	// Until and Reason go into each new exception.
	Until, Reason string
}

// Counts are of objects.
type Counts struct {
	Checked int `json:"checked"`
	InScope int `json:"inScope"`
	Updates int `json:"updates"`
	// An object counts under the strongest action among its violations.
	Denied  int `json:"denied"`
	Warned  int `json:"warned"`
	Audited int `json:"audited"`
}

func (c *Counts) add(r check.Result) {
	if r.Subject != nil {
		c.Checked++
	}
	if r.InScope {
		c.InScope++
	}
	if r.Update {
		c.Updates++
	}
	switch {
	case hasAction(r, engine.Deny):
		c.Denied++
	case hasAction(r, engine.Warn):
		c.Warned++
	case hasAction(r, engine.Audit):
		c.Audited++
	}
}

// Cluster is one of a fleet.
type Cluster struct {
	Name string `json:"cluster"`
	Counts
	// Error says why it could not be checked.
	Error string `json:"error,omitempty"`
}

// Summary is the totals of a run.
type Summary struct {
	Counts
	// Effects is nil but for a cluster.
	*check.Effects
	Clusters []Cluster `json:"clusters,omitempty"`
	// Uncovered has the namespaces that hold workloads, and that no rule covers.
	Uncovered []string `json:"uncovered"`

	// NoRuleApplied is not set for a cluster that runs nothing but its own system.
	NoRuleApplied bool      `json:"-"`
	Excused       int       `json:"-"`
	Problems      diag.List `json:"-"`
	NotJudged     diag.List `json:"-"`
}

// OverQuotas counts the quotas' entries that are exceeded already.
func (s Summary) OverQuotas() int {
	if s.Effects == nil {
		return 0
	}
	return len(s.OverQuota)
}

// format writes to a bufio.Writer, which keeps its first error for Flush.
type format interface {
	add(check.Result)
	end(Summary)
}

// Check is the report of one run of check.
type Check struct {
	Summary
	// inUse says that some rule should have applied. None need do so in an empty cluster, or to a change.
	inUse, live bool
	out         *bufio.Writer
	format      format
}

// New starts a report in one of the Formats.
func New(w io.Writer, o Options) *Check {
	c := &Check{Summary: Summary{Uncovered: []string{}}, inUse: !o.Live && !o.Changed, live: o.Live && !o.WithoutRules, out: bufio.NewWriter(w)}
	for _, name := range o.Clusters {
		c.Clusters = append(c.Clusters, Cluster{Name: name})
	}
	switch o.Format {
	case "exceptions":
		c.format = newExceptions(c.out, o)
	case "html":
		c.format = &checkPage{out: c.out, Version: o.Version, Fleet: o.Clusters != nil}
	case "json":
		c.format = newJSON(c.out)
	case "junit":
		c.format = newJUnit(c.out, o)
	case "sarif":
		c.format = newSARIF(c.out, o)
	default:
		c.format = text{out: c.out, paint: painter(o.Colour), fleet: o.Clusters != nil}
	}
	return c
}

// Add writes one result.
func (c *Check) Add(r check.Result) error {
	c.Problems, c.NotJudged = append(c.Problems, r.Problems...), append(c.NotJudged, r.NotJudged...)
	if r.Effects != nil {
		c.Effects = cmp.Or(c.Effects, &check.Effects{OverQuota: []check.OverQuota{}, Defaulted: []check.Defaulted{}, Waiting: []check.Waiting{}, NetworkPolicies: []check.Isolated{}})
		c.Waiting, c.NetworkPolicies = append(c.Waiting, r.Effects.Waiting...), append(c.NetworkPolicies, r.Effects.NetworkPolicies...)
		c.OverQuota, c.Defaulted = append(c.OverQuota, r.Effects.OverQuota...), append(c.Defaulted, r.Effects.Defaulted...)
	}
	c.add(r)
	c.inUse = c.inUse || c.live && r.Workload && !r.Subject.InSystemNamespace()
	if r.Uncovered {
		if i, found := slices.BinarySearch(c.Uncovered, r.Subject.Namespace); !found {
			c.Uncovered = slices.Insert(c.Uncovered, i, r.Subject.Namespace)
		}
	}
	if len(r.Excused) > 0 {
		c.Excused++
	}
	for i := range c.Clusters {
		if r.Subject != nil && r.Subject.Cluster == c.Clusters[i].Name {
			c.Clusters[i].add(r)
		}
	}
	c.format.add(r)
	// An empty write returns the error of an earlier one, so that a closed pipe ends the run.
	_, err := c.out.Write(nil)
	return err
}

// Unchecked marks one of a fleet as not checked. The error is for the caller to Add.
func (c *Check) Unchecked(cluster string, err error) {
	for i := range c.Clusters {
		if c.Clusters[i].Name == cluster {
			c.Clusters[i].Error = err.Error()
		}
	}
}

// Yield makes way for a line on stderr, so that on a terminal the two come in order.
func (c *Check) Yield() error {
	if _, wholeLines := c.format.(text); !wholeLines {
		return nil
	}
	return c.out.Flush()
}

// Close ends the report.
func (c *Check) Close() error {
	c.NoRuleApplied = c.InScope == 0 && c.inUse
	c.format.end(c.Summary)
	return c.out.Flush()
}

func hasAction(r check.Result, action string) bool {
	for _, v := range r.Violations {
		if v.Action == action {
			return true
		}
	}
	return false
}

// title reads "Deployment team-a/game".
func title(kind, namespace, name string) string {
	return kind + " " + strings.TrimPrefix(namespace+"/"+name, "/")
}

// headline is a violation with its subject, and without its place.
func headline(s *check.Subject, v check.Violation) string {
	via := ""
	if v.Via != "" {
		via = " (its " + v.Via + ")"
	}
	if s.Owner != "" && s.Owner != s.Kind+"/"+s.Name {
		via = " of " + s.Owner + via
	}
	if s.Origin != "" {
		via = " of " + s.Origin + via
	} else if s.Kustomization != "" && s.At(v).File != s.Kustomization {
		via = " of " + filepath.Dir(s.Kustomization) + via
	}
	return title(s.Kind, s.Namespace, s.Name) + via + ": " + v.Message
}

func excuse(s *check.Subject, e check.Excused) string {
	until := ""
	if e.Until != "" {
		until = " until " + e.Until
	}
	return fmt.Sprintf("%s (exception %s%s: %s)", headline(s, e.Violation), e.Exception, until, e.Reason)
}

// within reads "production: ", or is empty.
func within(cluster string) string {
	if cluster == "" {
		return ""
	}
	return cluster + ": "
}

// Unjudged words what was not judged, for a place where nothing else says so.
func Unjudged(all diag.List) diag.List {
	worded := slices.Clone(all)
	for i := range worded {
		worded[i].Problem = "not judged: " + worded[i].Problem
	}
	return worded
}

// NoRule explains a run in which no rule applied.
func NoRule(s Summary) string {
	if s.Checked == 0 {
		return "nothing to check: the input holds no Kubernetes objects"
	}
	return "no rule applied to any object; compare their kinds, namespaces and labels with the rules' match, and pass --old for rules on updates"
}

func uncovered(namespaces ...string) string {
	return "no rule covers the workloads in " + strings.Join(namespaces, ", ")
}

func overQuota(o check.OverQuota) string {
	if o.Projected != "" {
		return within(o.Cluster) + fmt.Sprintf("namespace %s will use %s of %s once its Pods have the new defaults, and its quota is %s; some Pods would not be replaced",
			o.Namespace, o.Projected, o.Resource, o.Hard)
	}
	return within(o.Cluster) + fmt.Sprintf("namespace %s uses %s of %s, and its quota is %s; nothing more that counts against it will be created, not even a replacement",
		o.Namespace, o.Used, o.Resource, o.Hard)
}

func defaulted(d check.Defaulted) string {
	if d.PodDefaults != "" {
		return within(d.Cluster) + fmt.Sprintf("%s in %s: the Pod defaults would change %s in its next Pod", d.Owner, d.Namespace, d.PodDefaults)
	}
	return within(d.Cluster) + fmt.Sprintf("%s in %s: container %q would get a new default request or limit in its next Pod", d.Owner, d.Namespace, d.Container)
}

// Count reads "1 object" or "2 objects".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// write adds to a writer that keeps its errors for later.
func write(out *bufio.Writer, parts ...string) {
	for _, part := range parts {
		_, _ = out.WriteString(part)
	}
}

func withoutPlace(problem diag.Error) string {
	problem.Pos = diag.Pos{}
	return problem.Error()
}
