package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/internal/command/survey"
)

type surveyPage struct {
	*survey.Report
	Version   string
	OverQuota int
	Sections  []tierSection
	Columns   []string
	Rows      []tenantRow
}

type tierSection struct {
	Title, Size string
	Plots       []plot
}

type tenantRow struct {
	Namespace, Tier string
	// Gauges follow the Columns. Other is the fullest entry, if it is none of those.
	Gauges []gauge
	Other  *gauge

	share float64
}

// gauge is use against quota. Width is in percent.
type gauge struct {
	Resource, Text, Class string
	Bounded               bool
	Width                 float64
}

func newGauge(use survey.Use) gauge {
	g := gauge{Resource: string(use.Resource), Text: useOf(use), Bounded: use.Hard != nil, Width: tenth(min(100*use.Share(), 100))}
	const nearlyFull = 0.8
	switch {
	case use.Over():
		g.Class, g.Text = "deny", fmt.Sprintf("%s, over", g.Text)
	case use.Share() >= nearlyFull:
		g.Class = "warn"
	}
	return g
}

func newSurveyPage(s *survey.Report, version string) surveyPage {
	page := surveyPage{Report: s, Version: version}
	for _, entry := range survey.Headline() {
		page.Columns = append(page.Columns, string(entry))
	}
	for _, tier := range s.Tiers {
		section := tierSection{Title: tierTitle(tier), Size: tierSize(tier)}
		for _, spread := range tier.Resources {
			if tier.Pods > 0 {
				section.Plots = append(section.Plots, newPlot(spread))
			}
		}
		page.Sections = append(page.Sections, section)
	}
	for _, tenant := range s.Tenants {
		use, bounded := fullest(tenant)
		row := tenantRow{Namespace: tenant.Namespace, Tier: tenant.Tier, share: use.Share()}
		for _, use := range tenant.Use[:len(page.Columns)] {
			row.Gauges = append(row.Gauges, newGauge(use))
		}
		if other := newGauge(use); bounded && !slices.Contains(page.Columns, other.Resource) {
			row.Other = &other
		}
		if use.Over() {
			page.OverQuota++
		}
		page.Rows = append(page.Rows, row)
	}
	slices.SortStableFunc(page.Rows, func(a, b tenantRow) int { return cmp.Compare(b.share, a.share) })
	return page
}
