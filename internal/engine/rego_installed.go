package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/open-policy-agent/frameworks/constraint/pkg/client"
	"github.com/open-policy-agent/frameworks/constraint/pkg/client/drivers/rego"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/drivers/k8scel"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/match"
	mutationtypes "github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/types"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/target"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// WithCELDriver lets Gatekeeper's engine take templates in CEL too. Of a template with both languages it runs the CEL
// if that is preferred, as an installed Gatekeeper does.
func WithCELDriver(preferred bool) Option {
	return func(o *options) { o.celDriver, o.prefersCEL = true, preferred }
}

// drivers come in order of preference.
func (o options) drivers() ([]client.Opt, error) {
	// Nothing is fetched for a policy: a verdict here depends on the request and the given objects alone.
	regoDriver, err := rego.New(rego.DisableBuiltins("http.send", "net.lookup_ip_addr"))
	if err != nil || !o.celDriver {
		return []client.Opt{client.Driver(regoDriver)}, err
	}
	celDriver, err := k8scel.New()
	drivers := []client.Opt{client.Driver(regoDriver), client.Driver(celDriver)}
	if o.prefersCEL {
		slices.Reverse(drivers)
	}
	return drivers, err
}

// ObjectError is a fault in one of the objects that an engine is built from.
type ObjectError struct {
	Object *unstructured.Unstructured
	Err    error
}

func (e ObjectError) Error() string {
	return fmt.Sprintf("%s %q: %v", e.Object.GetKind(), e.Object.GetName(), e.Err)
}

func (e ObjectError) Unwrap() error { return e.Err }

// AddInventory puts an object in data.inventory. It must not run beside Review.
func (e *Rego) AddInventory(ctx context.Context, object *unstructured.Unstructured) error {
	if _, err := e.client.AddData(ctx, object); err != nil {
		return ObjectError{object, err}
	}
	return nil
}

// Applied names the Constraints that the request is in scope of, which the client keeps to itself.
func (e *Rego) Applied(request Request) ([]string, error) {
	request, err := request.complete(e.asAudit)
	if err != nil || !e.isSent(request) {
		return nil, err
	}
	var applied []string
	for _, constraint := range e.constraints {
		matcher := &match.Match{}
		if fields, found, _ := unstructured.NestedMap(constraint.Object, "spec", "match"); found {
			if err := decode(&unstructured.Unstructured{Object: fields}, matcher); err != nil {
				return nil, err
			}
		}
		for _, object := range []*unstructured.Unstructured{request.Object, request.OldObject} {
			if object == nil {
				continue
			}
			matches, err := match.Matches(matcher, &match.Matchable{Object: object, Namespace: e.namespaceOf(request), Source: mutationtypes.SourceTypeOriginal})
			if err != nil {
				return nil, fmt.Errorf("%w: %w", target.ErrMatching, err)
			}
			if matches {
				applied = append(applied, ruleName(constraint))
				break
			}
		}
	}
	return applied, nil
}
