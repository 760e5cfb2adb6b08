package cases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/engine"
)

// Two operations are not requests: Gatekeeper's audit shows a stored object, and `gator test` one from a file.
const (
	audit    = "AUDIT"
	manifest = "MANIFEST"
)

func isBareObject(operation string) bool { return operation == audit || operation == manifest }

// life follows one case's object through its steps, as the API server's storage would.
type life struct {
	*loader
	scope  scope
	kind   kind
	values *Values
	// object is what is stored or, while nothing is, what a CREATE starts from. It is replaced, never changed.
	object *unstructured.Unstructured
	stored bool
}

func (l *life) step(spec stepSpec) Step {
	step := Step{Pos: spec.Pos, Name: spec.Name, Verdict: spec.Expect, edits: l.edits(spec.editSpec, l.kind), timed: l.values.exceptions}
	step.Violations = l.expected(spec)
	next := l.object.DeepCopy()
	l.problems.Merge(step.Edit(next))

	operation, valid := l.operation(spec)
	if !valid {
		return step
	}
	step.Audit = isBareObject(operation)
	step.Request = l.request(spec, operation, next)
	if spec.Webhook != "" {
		step.Widened = l.oneOf(spec.Pos, "webhook", spec.Webhook, []string{"widened"})
	}
	if len(step.Violations) > 0 && !step.Audit && !step.Widened && !engine.StockWebhookSends(step.Request) {
		l.problems.Add(spec.Pos, "Gatekeeper's stock webhook is not sent this request, and would admit it", "acknowledge that with webhook: widened")
	}

	switch {
	case step.Audit, step.Verdict == engine.Deny:
	case operation == string(engine.Delete), spec.Subresource == "eviction":
		l.remove()
	default:
		l.object, l.stored = next, true
	}
	return step
}

// remove deletes the object, which finalizers keep in storage.
func (l *life) remove() {
	if l.stored = len(l.object.GetFinalizers()) > 0; l.stored {
		l.object = l.object.DeepCopy()
		l.object.SetDeletionTimestamp(&metav1.Time{Time: time.Unix(0, 0)})
	}
}

// operation gives the step's operation, and says whether an API server could get it at this point.
func (l *life) operation(spec stepSpec) (string, bool) {
	creates := spec.Subresource == "binding" || spec.Subresource == "eviction"
	implied := string(engine.Update)
	if creates || !l.stored {
		implied = string(engine.Create)
	}
	operation := cmp.Or(spec.Operation, implied)
	if !l.oneOf(spec.Pos, "operation", operation, []string{string(engine.Create), string(engine.Update), string(engine.Delete), audit, manifest}) ||
		spec.Subresource != "" && !l.oneOf(spec.Pos, l.kind.Kind+" subresource", spec.Subresource, l.kind.subresources()) {
		return "", false
	}

	var problem, fix string
	switch {
	case isBareObject(operation) && (spec.Subresource != "" || spec.User != "" || spec.Groups != nil):
		problem = operation + " has no subresource, user or groups"
	case isBareObject(operation):
	case !l.stored && (operation != implied || spec.Subresource != ""):
		problem, fix = "the step needs a stored object", "add old: {} to the case, or an earlier step that is admitted"
	case operation == string(engine.Delete) && spec.Subresource == "":
		if spec.Set != nil || spec.Unset != nil {
			problem = "a DELETE cannot set or unset fields"
		}
	case operation != implied:
		problem, fix = fmt.Sprintf("the step can only be %s, not %s", implied, operation), "leave the operation out"
	}
	if problem != "" {
		l.problems.Add(spec.Pos, problem, fix)
	}
	return operation, problem == ""
}

func (l *life) request(spec stepSpec, operation string, next *unstructured.Unstructured) engine.Request {
	request := engine.Request{
		Operation: engine.Operation(operation), Resource: l.kind.resource, SubResource: spec.Subresource,
		Namespace: next.GetNamespace(), Name: next.GetName(),
	}
	if operation == audit {
		// The UID is how a policy tells a stored object from a manifest.
		next.SetUID("00000000-0000-0000-0000-000000000000")
	}
	if isBareObject(operation) {
		request.Operation, request.Object = engine.Create, next
		return request
	}

	groups := l.scope.groups
	if spec.Groups != nil {
		groups = spec.Groups
	}
	request.User = authenticationv1.UserInfo{
		Username: cmp.Or(spec.User, l.scope.user, DefaultUser),
		Groups:   append(slices.Clone(groups), "system:authenticated"),
	}
	if request.Operation != engine.Delete {
		request.Object = l.kind.present(next, spec.Subresource)
	}
	if request.Operation != engine.Create {
		request.OldObject = l.kind.present(l.object, spec.Subresource)
	}
	return request
}

// expected checks a step's expectations against each other, and fills in their defaults.
func (l *life) expected(spec stepSpec) []Expected {
	if spec.Expect == "" {
		l.problems.Add(spec.Pos, "the expected verdict is missing", "add expect: allow, deny, warn or audit")
		return nil
	}
	if !l.oneOf(spec.Pos, "verdict", spec.Expect, append(actions(), Allow)) {
		return nil
	}
	if (spec.Expect == Allow) != (len(spec.Violations) == 0) {
		l.problems.Add(spec.Pos, "every verdict but allow lists its violations, and allow has none", "")
		return nil
	}

	rules := l.values.rules
	expected := slices.Clone(spec.Violations)
	var implied []engine.Violation
	for i := range expected {
		e := &expected[i]
		e.Action, e.ServerMessage = cmp.Or(e.Action, spec.Expect), cmp.Or(e.ServerMessage, e.Message)
		l.oneOf(e.Pos, "action", e.Action, actions())
		implied = append(implied, engine.Violation{Action: e.Action})

		if prefix, _, found := strings.Cut(e.Message, ": "); found {
			e.Rule = cmp.Or(e.Rule, prefix)
		} else if len(rules) == 1 {
			e.Rule = cmp.Or(e.Rule, rules[0])
		}
		switch {
		case e.Errored && e.ServerMessage != "":
			l.problems.Add(e.Pos, "each engine has its own message for an error", "leave the message out")
		case e.Validation == "" && !e.Errored:
			l.problems.Add(e.Pos, "a violation needs the ID of its validation", "")
		case e.Rule == "":
			l.problems.Add(e.Pos, "the violation's rule is unclear", "add rule, or the whole message, which starts with it")
		default:
			l.oneOf(e.Pos, "rule", e.Rule, rules)
		}
	}
	if verdict := Verdict(implied); verdict != spec.Expect {
		l.problems.Add(spec.Pos, fmt.Sprintf("the violations' actions make the verdict %s, not %s", verdict, spec.Expect), "")
	}
	return expected
}
