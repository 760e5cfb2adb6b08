package report

import (
	"bufio"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
)

// sarif writes SARIF 2.1.0. The results come first, since the rules are only known after them.
type sarif struct {
	results array[sarifResult]
	driver  sarifDriver
	fleet   bool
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
	RuleID    string          `json:"ruleId,omitempty"`
	Level     string          `json:"level"`
	Message   sarifText       `json:"message"`
	Locations []sarifLocation `json:"locations,omitempty"`
}

type sarifLocation struct {
	Physical *sarifPhysical `json:"physicalLocation,omitempty"`
	Logical  []sarifLogical `json:"logicalLocations,omitempty"`
}

type sarifPhysical struct {
	Artifact struct {
		URI string `json:"uri"`
	} `json:"artifactLocation"`
	Region struct {
		StartLine int `json:"startLine"`
	} `json:"region,omitzero"`
}

type sarifLogical struct {
	Name string `json:"fullyQualifiedName"`
	Kind string `json:"kind"`
}

type sarifInvocation struct {
	Successful    bool          `json:"executionSuccessful"`
	Notifications []sarifResult `json:"toolExecutionNotifications,omitempty"`
}

func newSARIF(out *bufio.Writer, version string, fleet bool) *sarif {
	write(out, `{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [{"results": [`)
	return &sarif{array[sarifResult]{out: out}, sarifDriver{Name: "lockstep", Version: version, Rules: []sarifRule{}}, fleet}
}

func (s *sarif) add(r check.Result) {
	for _, v := range r.Violations {
		level := "note"
		switch v.Action {
		case engine.Deny:
			level = "error"
		case engine.Warn:
			level = "warning"
		}
		at, cluster := r.Subject.At(v), ""
		if s.fleet {
			cluster = within(at.Cluster)
		}
		s.result(sarifResult{RuleID: strings.TrimSuffix(v.Rule+"/"+v.Validation, "/"), Level: level, Message: sarifText{cluster + headline(r.Subject, v)}, Locations: []sarifLocation{{
			Physical: physical(at.File, at.Line),
			Logical:  []sarifLogical{{Name: title(r.Subject.Kind, r.Subject.Namespace, r.Subject.Name), Kind: "resource"}},
		}}})
	}
}

func (s *sarif) result(r sarifResult) {
	if rule := (sarifRule{r.RuleID, sarifText{"Admission rule " + r.RuleID}}); !slices.Contains(s.driver.Rules, rule) {
		s.driver.Rules = append(s.driver.Rules, rule)
	}
	s.results.add(r)
}

func (s *sarif) effects(effects *check.Effects) {
	in := func(namespace string) []sarifLocation {
		return []sarifLocation{{Logical: []sarifLogical{{Name: namespace, Kind: "namespace"}}}}
	}
	for _, o := range effects.OverQuota {
		s.result(sarifResult{"ResourceQuota/over-quota", "error", sarifText{overQuota(o)}, in(o.Namespace)})
	}
	for _, d := range effects.Defaulted {
		s.result(sarifResult{"LimitRange/defaulted", "note", sarifText{defaulted(d)}, in(d.Namespace)})
	}
}

func (i *sarifInvocation) notify(level string, problem diag.Error) {
	notification := sarifResult{Level: level, Message: sarifText{withoutPlace(problem)}}
	if at := physical(problem.Pos.File, problem.Pos.Line); at != nil {
		notification.Locations = []sarifLocation{{Physical: at}}
	}
	i.Notifications = append(i.Notifications, notification)
}

func physical(file string, line int) *sarifPhysical {
	if file == "" {
		return nil
	}
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	var p sarifPhysical
	p.Artifact.URI, p.Region.StartLine = uri.String(), line
	return &p
}

func (s *sarif) end(summary Summary) {
	invocation := sarifInvocation{Successful: len(summary.Problems) == 0 && summary.Checked > 0}
	for _, problem := range summary.Problems {
		invocation.notify("error", problem)
	}
	for _, problem := range Unjudged(summary.NotJudged) {
		if !slices.Contains(summary.Problems, problem) {
			invocation.notify("warning", problem)
		}
	}
	if summary.Effects != nil {
		s.effects(summary.Effects)
	}
	if summary.InScope == 0 {
		invocation.Notifications = append(invocation.Notifications, sarifResult{Level: "warning", Message: sarifText{"no rule applied to any object"}})
	}
	write(s.results.out, "\n], \"tool\": {\"driver\": ", encode(s.driver), "},\n\"invocations\": [", encode(invocation), "]}]}\n")
}
