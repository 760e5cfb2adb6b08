package report

import (
	"fmt"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/lockstep/lockstep/internal/command/survey"
)

// The plot's area, in the units of the viewBox in survey.html.
const (
	plotLeft, plotWidth  = 24.0, 272.0
	plotBase, plotHeight = 104.0, 76.0
	slotWidth            = 8.0
	// A label needs labelWidth, and a single container among thousands must still show.
	labelWidth, lowestBar = 44.0, 3.0
)

// plot is a histogram of containers on a logarithmic axis, with the rules' bounds across it.
type plot struct {
	Resource, Median, P95, Largest, Holder, Bounds string
	Unset, Past                                    int
	Bars                                           []bar
	Ticks, Lines                                   []mark
}

type bar struct {
	X, Y, Height float64
	Past         bool
	Title        string

	count       int
	first, last string
}

type mark struct {
	X, Y         float64
	Label, Title string
}

func tenth(x float64) float64 { return math.Round(x*10) / 10 }

// axis maps a value to its place. Zero, which has no logarithm, goes to the left edge.
func axis(spread survey.Spread) func(resource.Quantity) float64 {
	low, high := math.Inf(1), math.Inf(-1)
	include := func(q resource.Quantity) {
		if !q.IsZero() {
			low, high = min(low, math.Log2(q.AsApproximateFloat64())), max(high, math.Log2(q.AsApproximateFloat64()))
		}
	}
	for _, bin := range spread.Bins {
		include(bin.Value)
	}
	for _, bound := range spread.Bounds {
		include(bound.Value)
	}
	const margin = 0.4
	return func(q resource.Quantity) float64 {
		if q.IsZero() {
			return plotLeft - slotWidth
		}
		return tenth(plotLeft + plotWidth*(math.Log2(q.AsApproximateFloat64())-low+margin)/(high-low+2*margin))
	}
}

func isPast(value resource.Quantity, bounds []survey.Bound) bool {
	return slices.ContainsFunc(bounds, func(b survey.Bound) bool {
		return b.Side == "max" && value.Cmp(b.Value) > 0 || b.Side == "min" && value.Cmp(b.Value) < 0
	})
}

func newPlot(spread survey.Spread) plot {
	p := plot{
		Resource: string(spread.Resource), Unset: spread.Unset, Holder: holderOf(spread), Bounds: boundsOf(spread),
		Median: amount(spread.Median), P95: amount(spread.P95), Largest: amount(spread.Largest),
	}
	place, tallest := axis(spread), 0
	for _, bin := range spread.Bins {
		next := bar{X: place(bin.Value), Past: isPast(bin.Value, spread.Bounds), first: amount(&bin.Value)}
		// Values that would overlap share a bar, but never across a bound.
		if n := len(p.Bars); n == 0 || next.X-p.Bars[n-1].X >= slotWidth || next.Past != p.Bars[n-1].Past {
			p.Bars = append(p.Bars, next)
		}
		b := &p.Bars[len(p.Bars)-1]
		b.count, b.last = b.count+bin.Count, next.first
		if tallest = max(tallest, b.count); next.Past {
			p.Past += bin.Count
		}
	}
	for i := range slices.Backward(p.Bars) {
		b := &p.Bars[i]
		b.Height = tenth(max(lowestBar, plotHeight*float64(b.count)/float64(tallest)))
		b.Y, b.Title = tenth(plotBase-b.Height), fmt.Sprintf("%s at %s", Count(b.count, "container"), b.first)
		if b.last != b.first {
			b.Title += " to " + b.last
		}
		if n := len(p.Ticks); n == 0 || p.Ticks[n-1].X-b.X >= labelWidth {
			p.Ticks = append(p.Ticks, mark{X: b.X, Label: b.first})
		}
	}
	for i, bound := range spread.Bounds {
		// Neighbours take turns on two lines.
		p.Lines = append(p.Lines, mark{X: place(bound.Value), Y: float64(10 + 11*(i%2)), Label: bound.Side + " " + amount(&bound.Value), Title: bound.Rule})
	}
	return p
}
