package program

import (
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"k8s.io/apimachinery/pkg/util/version"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/cel/library"
)

// oldestEnv is what a 1.29 server offers. A server takes new expressions only in the CEL of the release before it,
// so that it can be rolled back: hence 1.28, which lacks sets, format and strings.quote. Later servers also
// validate literals.
var oldestEnv = sync.OnceValues(func() (*cel.Env, error) {
	return admissionEnv(version.MajorMinor(1, 28),
		cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals(), cel.ValidateRegexLiterals()),
		cel.Function(Milli, cel.Overload("lockstep_milli", []*cel.Type{apiservercel.QuantityType}, cel.IntType)),
		cel.Function(Now, cel.Overload("lockstep_now", nil, cel.StringType)))
})

// Env is the CEL that a policy is written in, without its parameters and variables.
func Env() (*cel.Env, error) { return oldestEnv() }

// Declared is the type that a variable has, if its expression has the type t.
func Declared(t *cel.Type) *cel.Type { return declType(t).CelType() }

var newestEnv = sync.OnceValues(func() (*cel.Env, error) {
	return admissionEnv(environment.DefaultCompatibilityVersion(),
		cel.Variable(Authorizer, library.AuthorizerType),
		cel.Variable(plugincel.RequestResourceAuthorizerVarName, library.ResourceCheckType))
})

// admissionEnv mirrors createEnvForOpts in k8s.io/apiserver/pkg/admission/plugin/cel, v0.36.
func admissionEnv(release *version.Version, options ...cel.EnvOption) (*cel.Env, error) {
	request, namespace := plugincel.BuildRequestType(), plugincel.BuildNamespaceType()
	options = append(options,
		cel.EnableMacroCallTracking(),
		cel.Variable(Object, cel.DynType),
		cel.Variable(OldObject, cel.DynType),
		cel.Variable(Request, request.CelType()),
		cel.Variable(NamespaceObject, namespace.CelType()))
	return extend(environment.MustBaseEnvSet(release).NewExpressionsEnv(), options, request, namespace)
}

func extend(env *cel.Env, options []cel.EnvOption, objects ...*apiservercel.DeclType) (*cel.Env, error) {
	provider, err := apiservercel.NewDeclTypeProvider(objects...).EnvOptions(env.CELTypeProvider())
	if err != nil {
		return nil, fmt.Errorf("declaring CEL types: %w", err)
	}
	return env.Extend(append(provider, options...)...)
}

// programEnv adds `params`, and `variables` with no fields yet: the check fills them in as it learns their types.
func programEnv(p *Program) (*cel.Env, *apiservercel.DeclType, error) {
	base := oldestEnv
	if p.Plain {
		base = newestEnv
	}
	env, err := base()
	if err != nil {
		return nil, nil, err
	}
	variables := apiservercel.NewObjectType("kubernetes.variables", map[string]*apiservercel.DeclField{})
	params := apiservercel.NewObjectType("lockstep.params", map[string]*apiservercel.DeclField{})
	for name, t := range p.Params {
		addField(params, name, t)
	}
	paramsType := params.CelType()
	if p.Params == nil {
		paramsType = cel.DynType
	}
	env, err = extend(env, []cel.EnvOption{cel.Variable(Variables, variables.CelType()), cel.Variable(Params, paramsType)},
		variables, params)
	return env, variables, err
}

func addField(object *apiservercel.DeclType, name string, t *cel.Type) *cel.Type {
	declared := declType(t)
	object.Fields[name] = apiservercel.NewDeclField(name, declared, true, nil, nil)
	return declared.CelType()
}

// declType mirrors convertCelTypeToDeclType in k8s.io/apiserver/pkg/admission/plugin/cel, v0.36.
func declType(t *cel.Type) *apiservercel.DeclType {
	switch t.Kind() {
	case types.BoolKind:
		return apiservercel.BoolType
	case types.BytesKind:
		return apiservercel.BytesType
	case types.DoubleKind:
		return apiservercel.DoubleType
	case types.DurationKind:
		return apiservercel.DurationType
	case types.IntKind:
		return apiservercel.IntType
	case types.NullTypeKind:
		return apiservercel.NullType
	case types.StringKind:
		return apiservercel.StringType
	case types.TimestampKind:
		return apiservercel.TimestampType
	case types.UintKind:
		return apiservercel.UintType
	case types.ListKind:
		return apiservercel.NewListType(declType(t.Parameters()[0]), -1)
	case types.MapKind:
		return apiservercel.NewMapType(declType(t.Parameters()[0]), declType(t.Parameters()[1]), -1)
	default:
		return apiservercel.DynType
	}
}
