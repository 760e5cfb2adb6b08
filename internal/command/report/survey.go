package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/lockstep/lockstep/internal/command/survey"
)

// Survey writes a survey as text, json or html.
func Survey(w io.Writer, s *survey.Report, o Options) error {
	switch o.Format {
	case "json":
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(s)
	case "html":
		return writePage(w, "survey.html", newSurveyPage(s, o.Version))
	}
	out := bufio.NewWriter(w)
	for _, tier := range s.Tiers {
		write(out, Plain(tierTitle(tier)), ": ", tierSize(tier), "\n")
		if tier.Pods > 0 {
			writeColumns(out, spreadRows(tier))
		}
		write(out, "\n")
	}
	if len(s.Tenants) > 0 {
		writeColumns(out, tenantRows(s.Tenants))
		write(out, "\n")
	}
	for _, line := range budgetLines(s) {
		write(out, Plain(line), "\n")
	}
	if len(s.Uncovered) > 0 {
		write(out, "No rule covers the Pods in these namespaces: ", Plain(strings.Join(s.Uncovered, ", ")), "\n")
	}
	for _, kind := range s.UnknownKinds {
		write(out, "The values do not know ", Plain(kind.Kind+"."+kind.Group), ", which owns ", Count(kind.Pods, "Pod"), "; ", kind.Advice(), "\n")
	}
	write(out, Count(s.Pods, "Pod"), " in ", Count(len(s.Tenants), "namespace"), "\n")
	return out.Flush()
}

func tierTitle(tier survey.Tier) string {
	if tier.Name == "" {
		return "In no tier"
	}
	return "Tier " + tier.Name
}

func tierSize(tier survey.Tier) string {
	return Count(tier.Namespaces, "namespace") + ", " + Count(tier.Pods, "Pod") + ", " + Count(tier.Containers, "container")
}

// amount shortens what a sum of mixed units leaves in bytes. JSON has the exact figure.
func amount(q *resource.Quantity) string {
	if q == nil {
		return "-"
	}
	const longest = 6
	exact, value := q.String(), q.AsApproximateFloat64()
	if len(exact) > longest {
		for i, unit := range slices.Backward([]string{"Mi", "Gi", "Ti", "Pi"}) {
			if size := float64(int64(1) << (20 + 10*i)); value >= size {
				return fmt.Sprintf("%.1f%s", value/size, unit)
			}
		}
	}
	return exact
}

func boundsOf(spread survey.Spread) string {
	var bounds []string
	for _, bound := range spread.Bounds {
		bounds = append(bounds, bound.Side+" "+amount(&bound.Value))
	}
	return cmp.Or(strings.Join(slices.Compact(bounds), ", "), "-")
}

func holderOf(spread survey.Spread) string {
	if spread.Holder == nil {
		return "-"
	}
	return fmt.Sprintf("%s %s (%s)", spread.Holder.Namespace, spread.Holder.Owner, spread.Holder.Container)
}

func spreadRows(tier survey.Tier) [][]string {
	rows := [][]string{{"  RESOURCE", "UNSET", "MEDIAN", "P95", "LARGEST", "BOUND", "LARGEST IN"}}
	for _, s := range tier.Resources {
		rows = append(rows, []string{"  " + string(s.Resource), fmt.Sprint(s.Unset), amount(s.Median), amount(s.P95), amount(s.Largest), boundsOf(s), holderOf(s)})
	}
	return rows
}

func useOf(use survey.Use) string {
	if use.Hard == nil {
		return amount(&use.Used)
	}
	return amount(&use.Used) + "/" + amount(use.Hard)
}

// fullest gives the entry of a tenant's quota of which the largest share is used.
func fullest(tenant survey.Tenant) (use survey.Use, found bool) {
	for _, other := range tenant.Use {
		if other.Hard != nil && (!found || other.Share() > use.Share()) {
			use, found = other, true
		}
	}
	return use, found
}

func tenantRows(tenants []survey.Tenant) [][]string {
	header := []string{"NAMESPACE", "TIER"}
	for _, entry := range survey.Headline() {
		header = append(header, strings.ToUpper(string(entry)))
	}
	rows := [][]string{append(header, "FULLEST")}
	for _, tenant := range tenants {
		row, last := []string{tenant.Namespace, cmp.Or(tenant.Tier, "-")}, "-"
		for _, use := range tenant.Use[:len(survey.Headline())] {
			row = append(row, useOf(use))
		}
		if use, found := fullest(tenant); use.Over() {
			last = fmt.Sprintf("%s %s, over quota", use.Resource, useOf(use))
		} else if found {
			last = fmt.Sprintf("%s %.0f%%", use.Resource, 100*use.Share())
		}
		rows = append(rows, append(row, last))
	}
	return rows
}

func writeColumns(out *bufio.Writer, rows [][]string) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = Plain(cell)
		}
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t")) // out keeps its first error
	}
	_ = table.Flush()
}
