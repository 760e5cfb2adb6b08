package report

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
)

// mostResults is how many GitHub takes in one run.
const mostResults = 25_000

// sarif writes SARIF 2.1.0 as GitHub takes it: the run is successful, each result is in a file, and there are not too many.
// The results wait until the end, so that the gravest are the ones to stay.
type sarif struct {
	out *bufio.Writer
	Options
	byLevel map[string][]sarifResult
	total   int
	// seen counts the results that are alike, by fingerprint.
	seen map[string]int
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID          string    `json:"id"`
	Description sarifText `json:"shortDescription"`
}

type sarifText struct {
	Text string `json:"text"`
}

// sarifResult also serves as a notification, which has no rule.
type sarifResult struct {
	RuleID       string             `json:"ruleId,omitempty"`
	Level        string             `json:"level"`
	Message      sarifText          `json:"message"`
	Locations    []sarifLocation    `json:"locations,omitempty"`
	Fingerprints *sarifFingerprints `json:"partialFingerprints,omitempty"`
}

// sarifFingerprints has the one key by which GitHub follows a result from commit to commit.
type sarifFingerprints struct {
	Hash string `json:"primaryLocationLineHash"`
}

type sarifLocation struct {
	Physical sarifPhysical  `json:"physicalLocation"`
	Logical  []sarifLogical `json:"logicalLocations,omitempty"`
}

type sarifPhysical struct {
	Artifact struct {
		URI string `json:"uri"`
	} `json:"artifactLocation"`
	Region struct {
		StartLine int `json:"startLine"`
	} `json:"region"`
}

type sarifLogical struct {
	Name string `json:"fullyQualifiedName"`
	Kind string `json:"kind"`
}

type sarifInvocation struct {
	Successful    bool          `json:"executionSuccessful"`
	Notifications []sarifResult `json:"toolExecutionNotifications,omitempty"`
}

func newSARIF(out *bufio.Writer, o Options) *sarif {
	return &sarif{out: out, Options: o, byLevel: map[string][]sarifResult{}, seen: map[string]int{}}
}

func (s *sarif) add(r check.Result) {
	for _, problem := range r.Problems {
		s.remark("lockstep/unreadable", "error", problem)
	}
	for _, problem := range Unjudged(r.NotJudged) {
		s.remark("lockstep/not-judged", s.unjudgedLevel(), problem)
	}
	for _, v := range r.Violations {
		level := "note"
		switch v.Action {
		case engine.Deny:
			level = "error"
		case engine.Warn:
			level = "warning"
		}
		s.finding(strings.TrimSuffix(v.Rule+"/"+v.Validation, "/"), level, headline(r.Subject, v), r.Subject.At(v), v.Offender())
	}
	if r.Uncovered && s.Strict {
		s.finding("lockstep/uncovered", "error", uncovered(r.Subject.Namespace), r.Subject, "")
	}
	if r.Effects == nil {
		return
	}
	for _, o := range r.Effects.OverQuota {
		s.result("ResourceQuota/over-quota", "error", overQuota(o), s.at(diag.Pos{}, sarifLogical{o.Namespace, "namespace"}), o.Cluster, o.Resource)
	}
	s.addTenancy(r.Effects)
	for _, d := range r.Effects.Defaulted {
		id := "LimitRange/defaulted"
		if d.PodDefaults != "" {
			id = "PodDefaults/defaulted"
		}
		s.result(id, "note", defaulted(d), s.at(diag.Pos{}, sarifLogical{d.Namespace, "namespace"}), d.Cluster, d.Owner, d.Container)
	}
}

func (s *sarif) unjudgedLevel() string {
	if s.AllowUnjudged {
		return "warning"
	}
	return "error"
}

func (s *sarif) remark(rule, level string, problem diag.Error) {
	s.result(rule, level, withoutPlace(problem), s.at(problem.Pos), problem.Problem)
}

func (s *sarif) finding(rule, level, message string, at *check.Subject, offender string) {
	if s.Clusters != nil {
		message = within(at.Cluster) + message
	}
	location := s.at(diag.Pos{File: at.File, Line: at.Line}, sarifLogical{title(at.Kind, at.Namespace, at.Name), "resource"})
	s.result(rule, level, message, location, at.Cluster, at.Kustomization, at.Origin, offender)
}

// result makes the fingerprint from what stays the same while lines move and values change.
func (s *sarif) result(rule, level, message string, at sarifLocation, identity ...string) {
	if s.total++; len(s.byLevel[level]) == mostResults {
		return
	}
	hash := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, rule, at.Physical.Artifact.URI, at.Logical, identity)))
	s.seen[hash]++
	s.byLevel[level] = append(s.byLevel[level], sarifResult{
		RuleID: rule, Level: level, Message: sarifText{message}, Locations: []sarifLocation{at},
		Fingerprints: &sarifFingerprints{fmt.Sprintf("%s:%d", hash, s.seen[hash])},
	})
}

// at puts what is in no file, such as a cluster's object, on the first line of the rules.
func (s *sarif) at(pos diag.Pos, logical ...sarifLogical) sarifLocation {
	file := filepath.Clean(cmp.Or(pos.File, s.RulesFile, "values.yaml"))
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, file); err == nil && filepath.IsLocal(relative) {
			file = relative
		}
	}
	uri := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	location := sarifLocation{Logical: logical}
	location.Physical.Artifact.URI, location.Physical.Region.StartLine = uri.String(), max(pos.Line, 1)
	return location
}

func (s *sarif) end(summary Summary) {
	if summary.NoRuleApplied {
		s.remark("lockstep/no-rule-applied", s.unjudgedLevel(), diag.Error{Problem: NoRule(summary)})
	}
	write(s.out, `{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [{"results": [`)
	results, driver := array[sarifResult]{out: s.out}, sarifDriver{Name: "lockstep", Version: s.Version, Rules: []sarifRule{}}
	for _, r := range slices.Concat(s.byLevel["error"], s.byLevel["warning"], s.byLevel["note"])[:min(s.total, mostResults)] {
		if rule := (sarifRule{r.RuleID, sarifText{"Admission rule " + r.RuleID}}); !slices.Contains(driver.Rules, rule) {
			driver.Rules = append(driver.Rules, rule)
		}
		results.add(r)
	}
	invocation := sarifInvocation{Successful: true}
	warn := func(text string) {
		invocation.Notifications = append(invocation.Notifications, sarifResult{Level: "warning", Message: sarifText{text}})
	}
	if s.total > mostResults {
		warn(fmt.Sprintf("%d of %d results are left out, the least severe first; -o json has them all", s.total-mostResults, s.total))
	}
	if len(summary.Uncovered) > 0 {
		warn(uncovered(summary.Uncovered...))
	}
	write(s.out, "\n], \"tool\": {\"driver\": ", encode(driver), "},\n\"invocations\": [", encode(invocation), "]}]}\n")
}
