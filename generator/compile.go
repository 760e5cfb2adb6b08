package generator

import (
	"context"
	"io"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/compile"
)

// Compiled is plain policies, compiled for Gatekeeper.
type Compiled struct {
	// Templates and Constraints are streams of YAML. A cluster needs the templates first.
	Templates, Constraints []byte
	// Warnings say where Gatekeeper will see less, or do less, than the API server.
	Warnings []string
}

// Compile reads plain ValidatingAdmissionPolicies, with any bindings, parameter objects and CustomResourceDefinitions,
// from files, folders, or "-" for stdin. CEL that Rego cannot match exactly is an error.
func Compile(ctx context.Context, paths []string, stdin io.Reader) (*Compiled, error) {
	out, err := compile.Files(ctx, paths, stdin)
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
