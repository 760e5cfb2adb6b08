package cases

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/feature"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// Parse reads a cases.yaml. The error, a diag.List, has every problem with its position.
func Parse(name string, data []byte) (*Suite, error) {
	return parseFile(name, data, nil)
}

// ParseAgainst reads cases that have no values of their own, for values with these rules. Their Values have no YAML.
func ParseAgainst(name string, data []byte, rules []string, hasExceptions bool) (*Suite, error) {
	return parseFile(name, data, &Values{rules: rules, exceptions: hasExceptions})
}

func parseFile(name string, data []byte, given *Values) (*Suite, error) {
	file, err := yamlfile.Parse(name, data)
	if err != nil {
		return nil, err
	}
	var spec suiteSpec
	if err := yamlfile.Decode(file, file.Root, &spec); err != nil {
		return nil, err
	}
	l := &loader{file: file, suite: &Suite{Equivalent: spec.Equivalent}, paths: spec.Paths, names: map[string]diag.Pos{}, values: map[string]*Values{}, given: given}
	l.readKinds(spec.Kinds)
	for _, node := range spec.Setup {
		l.suite.Setup = append(l.suite.Setup, l.object(node))
	}
	l.readNamespaces(spec.Namespaces)
	root := scope{features: l.features(spec.Features), base: l.readObjects(spec.Objects)}
	if spec.Values != nil {
		root.values = l.mergeValues(nil, spec.Values)
	}
	for _, equivalent := range spec.Equivalent {
		if equivalent.Mutant == "" || equivalent.Reason == "" {
			l.problems.Add(equivalent.Pos, "an equivalent mutant needs both mutant and reason", "")
		}
	}
	if len(spec.Cases) == 0 {
		l.problems.Add(spec.Pos, "there are no cases", "add one under cases")
	}
	// The cases would only repeat these problems.
	if len(l.problems) > 0 {
		return nil, l.problems.Err()
	}

	for _, c := range spec.Cases {
		l.readCase(c, root)
	}
	if len(l.problems) > 0 {
		return nil, l.problems.Err()
	}
	return l.suite, nil
}

type loader struct {
	file    *yamlfile.File
	suite   *Suite
	kinds   []kind
	objects map[string]*unstructured.Unstructured
	paths   map[string]string
	names   map[string]diag.Pos
	values  map[string]*Values
	// given are the values of every case, if they come from outside the file.
	given *Values
	// latest spares writing the same values again for each case.
	latest   *Values
	problems diag.List
}

// scope is what a group hands down to its cases.
type scope struct {
	name         string
	base         *unstructured.Unstructured
	namespace    string
	workloads    []kind
	values       *yaml.Node
	features     []string
	since        int
	offline      string
	offlineKinds []string
	user         string
	groups       []string
	now          time.Time
	edits        []editSpec
	old          []editSpec
}

// readObjects returns the first object, from which cases start by default.
func (l *loader) readObjects(node *yaml.Node) (first *unstructured.Unstructured) {
	l.objects = map[string]*unstructured.Unstructured{}
	if node == nil || !l.isMapping(node, "objects") {
		return nil
	}
	for _, field := range yamlfile.Fields(node) {
		l.objects[field.Key.Value] = l.object(field.Value)
		first = cmp.Or(first, l.objects[field.Key.Value])
	}
	return first
}

func (l *loader) readCase(spec caseSpec, outer scope) {
	before := len(l.problems)
	s := l.enter(spec, outer)
	if len(l.problems) > before {
		return
	}

	steps := spec.Steps
	switch {
	case spec.Cases != nil && (spec.Steps != nil || spec.isStep()):
		l.problems.Add(spec.Pos, "a group of cases cannot be a case too", "move its steps, operation and expectations into a case")
		return
	case spec.Cases != nil && len(spec.Cases) == 0, spec.Steps != nil && len(spec.Steps) == 0:
		l.problems.Add(spec.Pos, "an empty list of cases or steps tests nothing", "")
		return
	case spec.Steps != nil && spec.isStep():
		l.problems.Add(spec.Pos, "a case with steps has its operation and expectations in them", "")
		return
	case spec.Cases != nil, spec.Steps != nil:
		s.edits = append(slices.Clip(s.edits), spec.editSpec)
	default:
		steps = []stepSpec{{Pos: spec.Pos, requestSpec: spec.requestSpec}}
		steps[0].Name = ""
	}
	for _, inner := range spec.Cases {
		l.readCase(inner, s)
	}
	if spec.Cases == nil {
		l.addCase(spec.Pos, s, steps)
	}
}

// enter lays a case's or a group's own settings over those of its group.
func (l *loader) enter(spec caseSpec, s scope) scope {
	s.name = joinNames(s.name, spec.Name)
	if first, taken := l.names[s.name]; spec.Name == "" {
		l.problems.Add(spec.Pos, "a case needs a name", "")
	} else if taken {
		l.problems.Add(spec.Pos, fmt.Sprintf("the name %q is taken, at line %d", spec.Name, first.Line), "")
	}
	l.names[s.name] = spec.Pos

	switch {
	case spec.From == nil:
	case spec.From.Kind == yaml.MappingNode:
		s.base = l.object(spec.From)
	default:
		s.base = l.objects[l.choice(spec.From, "object", slices.Collect(maps.Keys(l.objects)))]
	}
	if spec.Workloads != nil {
		s.workloads = l.workloads(spec.Workloads)
	}
	if spec.Values != nil {
		s.values = l.mergeValues(s.values, spec.Values)
	}
	if spec.Old != nil {
		s.old = append(slices.Clip(s.old), *spec.Old)
	}
	if spec.Offline != "" {
		s.offline, s.offlineKinds = spec.Offline, nil
	} else if spec.OfflineKinds != nil {
		l.problems.Add(spec.Pos, "offlineKinds needs a reason", "give it in offline")
	}
	for _, node := range spec.OfflineKinds {
		s.offlineKinds = append(s.offlineKinds, l.choice(node, "workload kind", kindNames(l.workloadKinds())))
	}
	if spec.Groups != nil {
		s.groups = spec.Groups
	}
	s.now = l.clock(spec.Now, s.now)
	s.user = cmp.Or(spec.User, s.user)
	s.namespace = cmp.Or(spec.Namespace, s.namespace)
	s.features = slices.Concat(s.features, l.features(spec.Features))
	s.since = max(s.since, l.minor(spec.Since))
	return s
}

// addCase adds the case once, or once for each of its workload kinds.
func (l *loader) addCase(pos diag.Pos, s scope, steps []stepSpec) {
	switch {
	case s.base == nil:
		l.problems.Add(pos, "the case has no object", "add one under objects, or in from")
	case s.values == nil && l.given == nil:
		l.problems.Add(pos, "the case has no values", "add values, with a rule that uses the policy")
	case s.workloads == nil:
		l.addVariant(Case{Pos: pos, Name: s.name}, s, s.base.DeepCopy(), steps)
	case s.base.GetKind() != "Pod":
		l.problems.Add(pos, fmt.Sprintf("workloads are made from a Pod, not a %s", s.base.GetKind()), "")
	default:
		for i, workload := range s.workloads {
			l.addVariant(Case{Pos: pos, Name: fmt.Sprintf("%s [%s]", s.name, workload.Kind), Variant: i}, s, workload.wrap(s.base), steps)
		}
	}
}

func (l *loader) addVariant(c Case, s scope, object *unstructured.Unstructured, steps []stepSpec) {
	k := l.kindOf(object)
	c.Resource, c.Values = k.resource, l.valuesFor(s.values)
	c.Features = slices.Compact(slices.Sorted(slices.Values(s.features)))
	c.Since = s.since
	if s.offlineKinds == nil || slices.Contains(s.offlineKinds, k.Kind) {
		c.Offline = s.offline
	}
	if !k.clusterScoped {
		c.Namespace = cmp.Or(s.namespace, object.GetNamespace(), "default")
	}
	object.SetNamespace(c.Namespace)
	for _, spec := range slices.Concat(s.edits, s.old) {
		l.problems.Merge(applyEdits(object, l.edits(spec, k)))
	}

	life := life{loader: l, scope: s, kind: k, values: c.Values, object: object, stored: s.old != nil}
	if life.stored {
		c.Old = object
	}
	for _, spec := range steps {
		step := life.step(spec)
		if step.Audit {
			c.Offline = cmp.Or(c.Offline, "it makes no request of a server")
		}
		if step.Now = l.clock(spec.Now, s.now); !step.Now.IsZero() {
			c.Offline = cmp.Or(c.Offline, "it sets the clock")
		}
		c.Steps = append(c.Steps, step)
		c.Steps[len(c.Steps)-1].born = cmp.Or(s.now, c.Steps[0].Now)
	}
	l.suite.Cases = append(l.suite.Cases, c)
}

func (l *loader) features(nodes []*yaml.Node) []string {
	var names []string
	for _, node := range nodes {
		names = append(names, l.choice(node, "feature", feature.Names()))
	}
	return names
}

// minor reads a release such as 1.36 from its text, since as a number 1.30 would be 1.3.
func (l *loader) minor(node *yaml.Node) int {
	if node == nil {
		return 0
	}
	digits, found := strings.CutPrefix(node.Value, "1.")
	minor, err := strconv.Atoi(digits)
	if !found || err != nil {
		l.problems.Add(l.file.Pos(node), "since must be a release of Kubernetes", "write one such as 1.36")
	}
	return minor
}

// choice reads a word that must be one of the choices.
func (l *loader) choice(node *yaml.Node, what string, choices []string) string {
	l.oneOf(l.file.Pos(node), what, node.Value, choices)
	return node.Value
}

func (l *loader) oneOf(pos diag.Pos, what, word string, choices []string) bool {
	if !slices.Contains(choices, word) {
		l.problems.Add(pos, fmt.Sprintf("unknown %s %q", what, word), diag.Suggest(word, choices))
		return false
	}
	return true
}

func (l *loader) isMapping(node *yaml.Node, what string) bool {
	if node.Kind != yaml.MappingNode {
		l.problems.Add(l.file.Pos(node), what+" must be a mapping", "")
	}
	return node.Kind == yaml.MappingNode
}
