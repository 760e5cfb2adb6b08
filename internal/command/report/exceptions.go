package report

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/command/check"
)

// exceptions writes a layer of values that excuses each violator by name, from the validations that it fails and no others.
type exceptions struct {
	out           *bufio.Writer
	until, reason string
	taken         map[string]bool
	failures      map[violator][]string // the validations
	beyond        map[string]bool       // what no exception can excuse
}

type violator struct{ namespace, rule, name string }

type exception struct {
	Rules       []string `json:"rules"`
	Namespaces  []string `json:"namespaces"`
	Names       []string `json:"names"`
	Validations []string `json:"validations,omitempty"`
	AsIs        bool     `json:"asIs"`
	Reason      string   `json:"reason"`
	Until       string   `json:"until,omitempty"`
}

func newExceptions(out *bufio.Writer, o Options) *exceptions {
	e := &exceptions{
		out: out, until: o.Until, reason: cmp.Or(o.Reason, "was there before the rule was enforced"),
		taken: map[string]bool{}, failures: map[violator][]string{}, beyond: map[string]bool{},
	}
	for _, name := range o.Exceptions {
		e.taken[name] = true
	}
	return e
}

func (e *exceptions) add(r check.Result) {
	for _, culprit := range r.Culprits {
		s := r.Subject
		who := violator{s.Namespace, culprit.Rule, culprit.Name}
		if culprit.Name == "" {
			e.beyond[fmt.Sprintf("%s from %s", title(s.Kind, s.Namespace, s.Name), culprit.Rule)] = true
		} else if !slices.Contains(e.failures[who], culprit.Validation) {
			e.failures[who] = append(e.failures[who], culprit.Validation)
		}
	}
}

func (e *exceptions) end(s Summary) {
	write(e.out, "# Pass this file after your values, with a second -f. It excuses each workload as it is today.\n")
	if len(s.NotJudged) > 0 {
		write(e.out, "# Incomplete: ", Count(len(s.NotJudged), "input"), " could not be judged.\n")
	}
	if len(s.Problems) > 0 {
		write(e.out, "# Incomplete: the check had ", Count(len(s.Problems), "error"), ".\n")
	}
	for _, what := range slices.Sorted(maps.Keys(e.beyond)) {
		write(e.out, "# No exception by name can excuse ", oneLine(what), ".\n")
	}
	if s.Effects != nil {
		for _, o := range s.OverQuota {
			write(e.out, "# No exception lifts a quota: ", oneLine(overQuota(o)), ".\n")
		}
	}
	for _, w := range s.Stranded() {
		write(e.out, "# No exception lifts a budget: ", oneLine(waiting(w)), ".\n")
	}
	layer, err := yaml.Marshal(struct {
		Exceptions map[string]*exception `json:"exceptions"`
	}{e.grouped()})
	if err != nil {
		panic(err) // the type always has a YAML form
	}
	write(e.out, string(layer))
}

// oneLine also escapes the separators that end a line in YAML alone.
func oneLine(text string) string {
	return strings.NewReplacer("\u2028", `\u2028`, "\u2029", `\u2029`).Replace(Plain(text))
}

// grouped has as few exceptions as excuse the violators and nothing else, since each makes its rule's policy longer.
// Namespaces share one only if their violators have the same names, or a new workload could take its neighbour's name.
func (e *exceptions) grouped() map[string]*exception {
	const mostNamespaces = 200
	byName, alike := map[string]*exception{}, map[string]*exception{}
	for _, own := range e.byNamespace() {
		key := fmt.Sprintln(own.Rules, own.Validations, own.Names)
		if shared := alike[key]; shared != nil && len(shared.Namespaces) < mostNamespaces {
			shared.Namespaces = append(shared.Namespaces, own.Namespaces...)
		} else {
			alike[key], byName[e.freeName(own.Namespaces[0]+"-"+own.Rules[0])] = own, own
		}
	}
	return byName
}

// byNamespace has one exception for the violators that fail alike in a namespace.
func (e *exceptions) byNamespace() (all []*exception) {
	alike := map[string]*exception{}
	for _, who := range slices.SortedFunc(maps.Keys(e.failures), func(a, b violator) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.rule, b.rule), cmp.Compare(a.name, b.name))
	}) {
		validations := slices.Sorted(slices.Values(e.failures[who]))
		if validations[0] == "" {
			validations = nil // the policy failed as a whole
		}
		key := fmt.Sprintln(who.namespace, who.rule, validations)
		if alike[key] == nil {
			alike[key] = &exception{
				Rules: []string{who.rule}, Namespaces: []string{who.namespace}, Validations: validations, AsIs: true, Reason: e.reason, Until: e.until,
			}
			all = append(all, alike[key])
		}
		alike[key].Names = append(alike[key].Names, who.name)
	}
	return all
}

var noNameStart = regexp.MustCompile(`^[^a-z]`)

// freeName must not give one that the values have: the two exceptions would be merged.
func (e *exceptions) freeName(stem string) string {
	const longestStem = 32
	stem = noNameStart.ReplaceAllString(stem, "ns-$0")
	stem = strings.TrimRight(stem[:min(len(stem), longestStem)], "-")
	name := stem
	for n := 2; e.taken[name]; n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	e.taken[name] = true
	return name
}
