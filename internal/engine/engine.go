// Package engine puts a request before the two real admission engines, in process: the API server's
// ValidatingAdmissionPolicy code, and Gatekeeper's constraint client with its Rego driver.
//
// Both are built from the objects that kubectl would apply, and do their own matching. Nothing here knows a policy.
// What a cluster does before validating admission (defaulting, mutation, schema validation) is the caller's business.
package engine

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lockstep/lockstep/internal/chartmeta"
)

// Engine judges requests. It is safe for concurrent use, and never changes a request's objects.
type Engine interface {
	// Review gives every failing validation, sorted by rule, validation and message.
	Review(context.Context, Request) ([]Violation, error)
}

// The actions of a Violation, by lockstep's names.
const (
	Deny  = "deny"
	Warn  = "warn"
	Audit = "audit"
)

// Violation is one validation that a request fails.
type Violation struct {
	// Rule is the label lockstep/rule, or else the name of the binding or the Constraint.
	Rule string
	// Validation is the validation's ID, or its index in a plain VAP. It is empty where a policy failed as a whole:
	// in a match condition, for want of parameters, or over the cost budget.
	Validation string
	// Action is Deny, Warn or Audit: of several, the strongest.
	Action  string
	Message string
	// Errored says that the validation could not be evaluated. The engines word that message differently.
	Errored bool
}

// Option changes how an engine is built. An engine ignores an option that does not concern it.
type Option func(*options)

type options struct {
	celDriver, prefersCEL bool

	allRequests  bool
	namespaces   Namespaces
	lazyMessages bool
	oldestCEL    bool
	cache        *CompileCache
}

// AllRequests shows the Rego engine every request, as a widened webhook configuration would.
// Without it, the engine admits what the stock configuration does not send: see StockWebhookSends.
func AllRequests() Option { return func(o *options) { o.allRequests = true } }

// LazyMessages lets the CEL engine skip the message expressions, which the API server always evaluates, where every
// validation holds and has used under 1% of the cost budget. Only messages that alone exhaust the budget can tell.
func LazyMessages() Option { return func(o *options) { o.lazyMessages = true } }

// OldestCEL compiles as a 1.29 API server does when a policy is created, so that newer functions are errors.
func OldestCEL() Option { return func(o *options) { o.oldestCEL = true } }

func newOptions(opts []Option) options {
	o := options{cache: &CompileCache{}}
	for _, opt := range opts {
		opt(&o)
	}
	return o
}

func ruleName(object metav1.Object) string {
	return cmp.Or(object.GetLabels()[chartmeta.RuleLabel], object.GetName())
}

// sortViolations passes over the words of an evaluation error, which differ between the engines.
func sortViolations(violations []Violation) {
	words := func(v Violation) string {
		if v.Errored {
			return ""
		}
		return v.Message
	}
	slices.SortStableFunc(violations, func(a, b Violation) int {
		return cmp.Or(
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Validation, b.Validation),
			cmp.Compare(words(a), words(b)),
			cmp.Compare(a.Action, b.Action),
		)
	})
}

// Agree says whether two engines found the same. Only the words for an evaluation error may differ.
func Agree(a, b []Violation) bool {
	return slices.EqualFunc(a, b, func(x, y Violation) bool {
		if x.Errored {
			x.Message = y.Message
		}
		return x == y
	})
}
