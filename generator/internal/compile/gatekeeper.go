package compile

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/generator/internal/backend/gatekeeper"
	"github.com/lockstep/lockstep/generator/internal/backend/torego"
)

// Constraint applies a template.
type Constraint struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        gatekeeper.Metadata `json:"metadata"`
	Spec            ConstraintSpec      `json:"spec"`
}

// ConstraintSpec has the whole parameter object as its Parameters.
type ConstraintSpec struct {
	EnforcementAction string         `json:"enforcementAction"`
	Match             Match          `json:"match"`
	Parameters        map[string]any `json:"parameters,omitempty"`
}

// Match is what Gatekeeper tests before it runs the Rego.
type Match struct {
	Kinds              []Kinds               `json:"kinds"`
	Scope              string                `json:"scope,omitempty"`
	Namespaces         []string              `json:"namespaces,omitempty"`
	ExcludedNamespaces []string              `json:"excludedNamespaces,omitempty"`
	NamespaceSelector  *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
	LabelSelector      *metav1.LabelSelector `json:"labelSelector,omitempty"`
}

// Kinds is some kinds of one API group.
type Kinds struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
}

func newTemplate(kind, policyName string, module *torego.Module) gatekeeper.Template {
	const anyParameters = `{"type": "object", "x-kubernetes-preserve-unknown-fields": true}`
	return gatekeeper.NewTemplate(kind, "Compiled by lockstep from the ValidatingAdmissionPolicy "+policyName+".", []byte(anyParameters), module)
}

// YAML gives two streams, in which each document starts with `---`.
func (o *Output) YAML() (templates, constraints []byte, err error) {
	if templates, err = stream(o.Templates); err != nil {
		return nil, nil, err
	}
	constraints, err = stream(o.Constraints)
	return templates, constraints, err
}

func stream[T gatekeeper.Template | Constraint](objects []T) ([]byte, error) {
	var all []byte
	for _, object := range objects {
		text, err := yaml.Marshal(object)
		if err != nil {
			return nil, err
		}
		all = append(append(all, "---\n"...), text...)
	}
	return all, nil
}

// Gatekeeper puts a Constraint's name in a label, and a kind's name must leave room for "List".
const (
	longestName = 63
	longestKind = longestName - len("List")
)

// freeKind makes a kind from the first name, or from the second if another template has that one.
func (c *compiler) freeKind(first, second string) string {
	taken := func(kind string) bool {
		for _, other := range c.templates {
			if strings.EqualFold(kind, other) {
				return true
			}
		}
		return false
	}
	kind := camelCase(first)
	for i := 1; taken(kind); i++ {
		if kind = camelCase(second); i > 1 {
			kind = camelCase(fmt.Sprint(second, "-", i))
		}
	}
	return kind
}

func camelCase(name string) string {
	var kind strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(c rune) bool { return c == '-' || c == '.' }) {
		if kind.Len() == 0 && unicode.IsDigit(rune(word[0])) {
			kind.WriteString("Policy")
		}
		kind.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return shorten(kind.String(), longestKind, "")
}

// shorten ends a name that is too long with a hash of the whole.
func shorten(name string, longest int, separator string) string {
	if len(name) <= longest {
		return name
	}
	hash := fmt.Sprintf("%s%.4x", separator, sha256.Sum256([]byte(name)))
	return strings.TrimRight(name[:longest-len(hash)], "-.") + hash
}
