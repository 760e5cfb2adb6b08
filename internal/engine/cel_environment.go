package engine

import (
	"sync"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/cel/environment"
)

// A server takes new expressions as the release before it would. Stored ones have every library, whatever the version.
var serverEnvs = sync.OnceValues(func() (*environment.EnvSet, error) {
	base := environment.MustBaseEnvSet(version.MajorMinor(1, 28))
	asOnServers, err := AsOnServers(base.StoredExpressionsEnv())
	if err != nil {
		return nil, err
	}
	return base.Extend(environment.VersionedOptions{IntroducedVersion: version.MajorMinor(1, 0), EnvOptions: asOnServers})
})

// AsOnServers undoes, for an environment of Kubernetes', what cel-go has changed since v0.26, which Kubernetes 1.36 is built
// with. Gatekeeper's module brings a later one into this program.
func AsOnServers(env *cel.Env) ([]cel.EnvOption, error) {
	options := []cel.EnvOption{
		cel.Function(overloads.TypeConvertTimestamp,
			cel.Overload(overloads.StringToTimestamp, []*cel.Type{cel.StringType}, cel.TimestampType, cel.UnaryBinding(laxTimestamp))),
	}
	for name, id := range map[string]string{"indexOf": "string_index_of_string_int", "lastIndexOf": "string_last_index_of_string_int"} {
		bindings, err := env.Functions()[name].Bindings()
		if err != nil {
			return nil, err
		}
		for _, linked := range bindings {
			if linked.Operator != id {
				continue
			}
			// The empty string is found at any offset, even one outside the text.
			search := func(args ...ref.Val) ref.Val {
				if args[1] == types.String("") {
					return args[2]
				}
				return linked.Function(args...)
			}
			options = append(options, cel.Function(name,
				cel.MemberOverload(id, []*cel.Type{cel.StringType, cel.StringType, cel.IntType}, cel.IntType, cel.FunctionBinding(search))))
		}
	}
	return options, nil
}

// laxTimestamp takes all that Go does: an hour of one digit, a decimal comma, an offset of 24 hours.
func laxTimestamp(text ref.Val) ref.Val {
	written, _ := text.Value().(string)
	parsed, err := time.Parse(time.RFC3339, written)
	if err != nil {
		return text.ConvertToType(types.TimestampType)
	}
	if inRange := types.Int(parsed.Unix()).ConvertToType(types.TimestampType); types.IsError(inRange) {
		return inRange
	}
	return types.Timestamp{Time: parsed}
}
