package kube

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// UnavailableError means that the cluster gave no usable answer. It says nothing about the request.
type UnavailableError struct {
	Problem, Fix string
}

func (e *UnavailableError) Error() string { return e.Problem + "; " + e.Fix }

// IsUnavailable reports whether err holds an UnavailableError.
func IsUnavailable(err error) bool {
	var unavailable *UnavailableError
	return errors.As(err, &unavailable)
}

const fixAddress = "check that the cluster is up, and that --kubeconfig and --context name the right one"

// Explain turns a failure to talk to the server into an UnavailableError. Any other error, and nil, is returned as it is.
// The Client's own methods have done this already.
func (c *Client) Explain(err error) error {
	var unavailable *UnavailableError
	var transport *url.Error
	switch {
	case errors.As(err, &unavailable):
		return unavailable
	case apierrors.IsUnauthorized(err):
		return &UnavailableError{"the API server at " + c.Host + " does not accept your credentials", "log in again, or choose another --context"}
	case errors.Is(err, context.Canceled), !errors.As(err, &transport):
		return err
	case transport.Timeout():
		return &UnavailableError{"the API server at " + c.Host + " did not answer in time", fixAddress + ", or raise --request-timeout"}
	default:
		return &UnavailableError{fmt.Sprintf("cannot reach the API server at %s: %s", c.Host, describe(transport.Err)), fixAddress}
	}
}

// The API server words every authorizer's refusal alike (responsewriters.forbiddenMessage).
var refusal = regexp.MustCompile(`User ".*" cannot (\w+) (?:resource|path) "([^"]*)"(?: in API group "[^"]*")?(?: in the namespace "([^"]*)")?`)

// Unauthorized returns what the caller may not do ("create pods in team-a") if err is a refusal by RBAC, and otherwise "".
// Admission refuses with the same status code, but only after the request has been authorized.
func Unauthorized(err error) string {
	if !apierrors.IsForbidden(err) {
		return ""
	}
	m := refusal.FindStringSubmatch(err.Error())
	switch {
	case m == nil:
		return ""
	case m[3] == "":
		return m[1] + " " + m[2]
	default:
		return m[1] + " " + m[2] + " in " + m[3]
	}
}
