package doctor

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/kube"
)

// Fleet is the outcome for several clusters, in the shape of `doctor -o json`.
type Fleet struct {
	Clusters []Member `json:"clusters"`
	// Uncovered has the namespaces that are so in any of the clusters.
	Uncovered []string `json:"uncovered"`
}

// Member is one cluster, by its context's name, with either a report or an error.
type Member struct {
	Cluster string `json:"cluster"`
	Error   string `json:"error,omitempty"`
	*Report
}

// NewFleet gathers the clusters' reports.
func NewFleet(results []kube.Result[*Report]) *Fleet {
	f := &Fleet{Uncovered: []string{}}
	for _, result := range results {
		if result.Err != nil {
			f.Clusters = append(f.Clusters, Member{Cluster: result.Context, Error: result.Err.Error()})
			continue
		}
		f.Clusters = append(f.Clusters, Member{Cluster: result.Context, Report: result.Value})
		f.Uncovered = append(f.Uncovered, result.Value.Uncovered...)
	}
	slices.Sort(f.Uncovered)
	f.Uncovered = slices.Compact(f.Uncovered)
	return f
}

// AllEnforced is the verdict on the clusters that answered.
func (f *Fleet) AllEnforced() bool {
	return !slices.ContainsFunc(f.Clusters, func(m Member) bool { return m.Report != nil && !m.AllEnforced() })
}

// WriteText prints a table of clusters against rules, and then each cluster's gaps.
func (f *Fleet) WriteText(w io.Writer) error {
	header := []string{"CLUSTER", "KUBERNETES", "ENGINE"}
	// Every report has the same rules, in the same order.
	if i := slices.IndexFunc(f.Clusters, func(m Member) bool { return m.Report != nil }); i >= 0 {
		for _, rule := range f.Clusters[i].Rules {
			header = append(header, rule.Rule)
		}
	}
	rows := [][]string{header}
	for _, m := range f.Clusters {
		rows = append(rows, m.row(len(header)))
	}
	var b strings.Builder
	writeTable(&b, rows)
	for _, m := range f.Clusters {
		if gaps := m.gaps(); len(gaps) > 0 {
			fmt.Fprintf(&b, "\n%s:\n", printable(m.Cluster))
			writeLines(&b, "gap", gaps)
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (m Member) row(columns int) []string {
	if m.Report == nil {
		return append([]string{m.Cluster, "NOT EXAMINED"}, slices.Repeat([]string{"-"}, columns-2)...)
	}
	row := []string{m.Cluster, m.Version, m.Engine}
	for _, rule := range m.Rules {
		row = append(row, rule.status())
	}
	return row
}

// gaps says a gap that several rules share, such as a Gatekeeper that fails open, once.
func (m Member) gaps() []string {
	if m.Report == nil {
		return nil
	}
	var gaps []string
	rules := map[string][]string{}
	for _, rule := range m.Rules {
		for _, gap := range rule.Gaps {
			if rules[gap] = append(rules[gap], rule.Rule); len(rules[gap]) == 1 {
				gaps = append(gaps, gap)
			}
		}
	}
	for i, gap := range gaps {
		gaps[i] = strings.Join(rules[gap], ", ") + ": " + gap
	}
	for _, fault := range m.Faults {
		gaps = append(gaps, "FAILED: "+fault)
	}
	return append(gaps, m.releaseGaps()...)
}
