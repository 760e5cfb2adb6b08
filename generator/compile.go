package generator

import (
	"context"
	"fmt"
	"io"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"

	"github.com/lockstep/lockstep/generator/internal/compile"
	"github.com/lockstep/lockstep/internal/diag"
)

// Compiled is plain policies, compiled for Gatekeeper.
type Compiled struct {
	// Templates and Constraints are streams of YAML. A cluster needs the templates first.
	Templates, Constraints []byte
	// Warnings say where Gatekeeper will see less, or do less, than the API server.
	Warnings []string
}

// Compile reads plain ValidatingAdmissionPolicies, with any bindings, parameter objects and CustomResourceDefinitions,
// from files, folders, or "-" for stdin. CEL that Rego cannot match exactly is an error. A policy with no binding
// gives a template, no Constraint, and a warning.
func Compile(ctx context.Context, paths []string, stdin io.Reader) (*Compiled, error) {
	return CompileBound(ctx, paths, stdin, "")
}

// CompileBound is Compile, but gives each policy that has no binding a Constraint for the whole cluster. The action is
// deny, warn or audit.
func CompileBound(ctx context.Context, paths []string, stdin io.Reader, action string) (*Compiled, error) {
	bind, known := map[string]registration.ValidationAction{"": "", "deny": registration.Deny, "warn": registration.Warn, "audit": registration.Audit}[action]
	if !known {
		return nil, fmt.Errorf("cannot bind with the action %q; %s", action, diag.Suggest(action, []string{"deny", "warn", "audit"}))
	}
	out, err := compile.Files(ctx, paths, stdin, bind)
	if err != nil {
		return nil, err
	}
	compiled := &Compiled{}
	if err := out.Warnings.Err(); err != nil {
		compiled.Warnings = strings.Split(err.Error(), "\n")
	}
	if compiled.Templates, compiled.Constraints, err = out.YAML(); err != nil {
		return nil, err
	}
	return compiled, nil
}
