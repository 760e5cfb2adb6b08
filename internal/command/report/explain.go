package report

import (
	"bufio"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/command/explain"
)

// Explanations writes explain's answers, as text or json.
func Explanations(w io.Writer, all []explain.Explanation, o Options) error {
	out := bufio.NewWriter(w)
	if o.Format == "json" {
		write(out, `{"workloads": [`)
		workloads := array[explain.Explanation]{out: out}
		for _, e := range all {
			workloads.add(e)
		}
		write(out, "\n]}\n")
		return out.Flush()
	}
	for i, e := range all {
		if i > 0 {
			write(out, "\n")
		}
		writeExplanation(out, e, painter(o.Colour))
	}
	return out.Flush()
}

func writeExplanation(out *bufio.Writer, e explain.Explanation, paint painter) {
	verdict := paint.in(yellow, "not established")
	switch e.Verdict {
	case explain.Fits:
		verdict = paint.in(green, "fits")
	case explain.Blocked:
		verdict = paint.in(red, "blocked")
	}
	write(out, place(e.File, e.Line), Plain(title(e.Kind, e.Namespace, e.Name)), ": ", verdict, "\n")
	for _, f := range e.Findings {
		doubt := ""
		if f.Reason == explain.Doubt && e.Verdict == explain.Blocked {
			doubt = "not established: "
		}
		write(out, "  ", doubt, Plain(f.Source+": "+f.Message), "\n")
	}
	if e.QOSClass != "" {
		var amounts []string
		for _, name := range slices.Sorted(maps.Keys(e.Demand)) {
			amounts = append(amounts, string(name)+" "+new(e.Demand[name]).String())
		}
		write(out, "  demand: ", Plain(strings.Join(append(amounts, "QoS class "+string(e.QOSClass)), ", ")), "\n")
	}
	for _, note := range e.Notes {
		write(out, "  note: ", Plain(note), "\n")
	}
}
