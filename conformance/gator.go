package conformance

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/filetree"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/harness/runner"
	"github.com/lockstep/lockstep/internal/render"
)

// GatorSuite gives a suite as files for `gator verify`, by path: POLICY/suite.yaml, its Constraints and its requests.
// They belong in conformance/suites/, and find the template among the charts in charts/.
//
// gator takes one request from a file, and compiles the template anew for each. So the files hold a sample: the first
// request that fails each validation, the first refused and the first admitted of each operation, and one admitted
// request for each Constraint that these need. Run judges them all.
// gator's clock cannot be set, so no request that states its time is among them.
func GatorSuite(charts map[string][]byte, suite Suite) (map[string][]byte, error) {
	loaded, err := runner.Load(suite.Policy, suite.File, suite.YAML)
	if err != nil {
		return nil, err
	}
	w := &gatorWriter{policy: suite.Policy, suite: loaded.Suite, files: map[string][]byte{}, seen: map[string]bool{}}
	for _, group := range loaded.Groups {
		bundle, err := group.Render(charts, "rego")
		if err != nil {
			return nil, err
		}
		// gator verify does not mutate.
		list, err := loaded.Defaulted(context.Background(), group, bundle)
		if err != nil {
			return nil, err
		}
		if err := w.addGroup(bundle, list); err != nil {
			return nil, err
		}
	}
	data, err := yaml.Marshal(gatorSuite{
		TypeMeta: metav1.TypeMeta{APIVersion: "test.gatekeeper.sh/v1alpha1", Kind: "Suite"},
		Metadata: gatorMetadata{Name: suite.Policy},
		Tests:    w.tests,
	})
	if err != nil {
		return nil, err
	}
	w.write("", "suite", data)
	return w.files, nil
}

// These mirror the types of gator's verify package, whose empty fields would all be written out.
type (
	gatorSuite struct {
		metav1.TypeMeta
		Metadata gatorMetadata `json:"metadata"`
		Tests    []gatorTest   `json:"tests"`
	}
	gatorMetadata struct {
		Name string `json:"name"`
	}
	gatorTest struct {
		Name       string      `json:"name"`
		Template   string      `json:"template"`
		Constraint string      `json:"constraint"`
		Cases      []gatorCase `json:"cases"`
	}
	gatorCase struct {
		Name       string           `json:"name"`
		Object     string           `json:"object"`
		Inventory  []string         `json:"inventory,omitempty"`
		Assertions []gatorAssertion `json:"assertions"`
	}
	gatorAssertion struct {
		Violations int    `json:"violations"`
		Message    string `json:"message,omitempty"`
	}
)

type gatorWriter struct {
	policy string
	suite  *cases.Suite
	files  map[string][]byte
	tests  []gatorTest
	// seen has the situations that the sample covers.
	seen map[string]bool
}

// addGroup adds a test for each of the policy's Constraints: gator runs one at a time.
func (w *gatorWriter) addGroup(bundle *render.Bundle, list []cases.Case) error {
	constraints, err := constraintsOf(bundle, w.policy)
	if err != nil {
		return err
	}
	for _, constraint := range constraints {
		refused, err := w.sample(constraint, constraints, list, true)
		if err != nil {
			return err
		}
		admitted, err := w.sample(constraint, constraints, list, false)
		if err != nil {
			return err
		}
		if len(refused)+len(admitted) == 0 {
			continue
		}
		w.tests = append(w.tests, gatorTest{
			Name:       constraint.rule,
			Template:   "../../../charts/lockstep-templates/charts/compiled/policies/" + w.policy + ".yaml",
			Constraint: w.write("constraints", constraint.rule, constraint.YAML),
			Cases:      append(refused, admitted...),
		})
	}
	return nil
}

func (w *gatorWriter) sample(constraint *scoped, all []*scoped, list []cases.Case, refused bool) ([]gatorCase, error) {
	var sample []gatorCase
	for _, c := range list {
		namespace := w.suite.Namespace(c.Namespace)
		if !constraint.covers(namespace) {
			continue
		}
		// A case says which rule refuses, and not which of the rule's Constraints.
		shared := slices.ContainsFunc(all, func(other *scoped) bool {
			return other != constraint && other.rule == constraint.rule && other.covers(namespace)
		})
		for i, step := range c.Steps {
			expected := slices.DeleteFunc(slices.Clone(step.Violations), func(e cases.Expected) bool { return e.Rule != constraint.rule })
			if !step.Now.IsZero() || refused != (len(expected) > 0) || shared && refused || !w.isNew(constraint.rule, step, expected) {
				continue
			}
			object, err := gatorObject(step)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", step.Pos, err)
			}
			tested := gatorCase{Name: c.Title(i), Object: w.write("requests", c.Title(i), object), Assertions: assertions(expected)}
			if constraint.match.NamespaceSelector != nil && c.Namespace != "" {
				namespace.SetLabels(storedLabels(namespace))
				if object, err = yaml.Marshal(namespace.Object); err != nil {
					return nil, err
				}
				tested.Inventory = []string{w.write("namespaces", c.Namespace, object)}
			}
			sample = append(sample, tested)
		}
	}
	return sample, nil
}

func (w *gatorWriter) isNew(rule string, step cases.Step, expected []cases.Expected) bool {
	situations := []string{fmt.Sprint(step.Request.Operation, len(expected) == 0)}
	for _, e := range expected {
		situations = append(situations, e.Validation)
	}
	if len(expected) == 0 && w.seen["refused by "+rule] {
		situations = append(situations, "admitted by "+rule)
	}
	isNew := false
	for _, situation := range situations {
		isNew, w.seen[situation] = isNew || !w.seen[situation], true
	}
	if isNew && len(expected) > 0 {
		w.seen["refused by "+rule] = true
	}
	return isNew
}

// gatorObject gives the bare object where that says it all, and otherwise an AdmissionReview.
func gatorObject(step cases.Step) ([]byte, error) {
	request := step.Request
	anyone := request.User.Username == cases.DefaultUser && len(request.User.Groups) == 1
	if step.Audit || anyone && request.Operation == engine.Create && request.SubResource == "" && request.Object.GetUID() == "" {
		return yaml.Marshal(request.Object.Object)
	}
	review := admissionv1.AdmissionReview{TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"}}
	var err error
	if review.Request, err = request.AdmissionRequest(); err != nil {
		return nil, err
	}
	return yaml.Marshal(review)
}

func assertions(expected []cases.Expected) []gatorAssertion {
	all := []gatorAssertion{{Violations: len(expected)}}
	counts := map[string]int{}
	for _, e := range expected {
		counts[e.Message]++
	}
	for _, e := range expected {
		if e.Message != "" {
			all = append(all, gatorAssertion{Violations: counts[e.Message], Message: "^" + regexp.QuoteMeta(e.Message) + "$"})
		}
	}
	return all
}

var notInFileName = regexp.MustCompile(`[^a-z0-9]+`)

// write adds a file, unless it is there already, and gives its path from the suite's folder.
func (w *gatorWriter) write(dir, title string, data []byte) string {
	const longestName = 80
	data = append([]byte(filetree.Header), data...)
	name := notInFileName.ReplaceAllString(strings.ToLower(title), "-")
	name = strings.Trim(name[:min(len(name), longestName)], "-")
	for n := 1; ; n++ {
		file := path.Join(dir, name+".yaml")
		if n > 1 || name == "" {
			file = path.Join(dir, fmt.Sprintf("%s_%d.yaml", name, n))
		}
		if taken, ok := w.files[path.Join(w.policy, file)]; !ok || slices.Equal(taken, data) {
			w.files[path.Join(w.policy, file)] = data
			return file
		}
	}
}
