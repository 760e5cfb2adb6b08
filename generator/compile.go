package generator

import (
	"context"
	"io"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/vap"
)

// Compile turns plain ValidatingAdmissionPolicies, with any bindings, parameter objects and CustomResourceDefinitions,
// into ConstraintTemplates and Constraints, as YAML. The paths are files, folders, or "-" for stdin.
//
// The warnings say where Gatekeeper will see less than the API server. CEL that Rego cannot match exactly is an error.
func Compile(ctx context.Context, paths []string, stdin io.Reader) (manifests []byte, warnings []string, err error) {
	out, err := vap.CompileFiles(ctx, paths, stdin)
	if err != nil {
		return nil, nil, err
	}
	if err := out.Warnings.Err(); err != nil {
		warnings = strings.Split(err.Error(), "\n")
	}
	manifests, err = out.YAML()
	return manifests, warnings, err
}
