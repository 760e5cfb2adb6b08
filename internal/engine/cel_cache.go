package engine

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/cel/environment"
)

// CompileCache holds compiled expressions. Rules of one policy differ only in their parameters, and compiling is nearly
// all that building a CEL engine costs. The zero value is ready, and safe for concurrent use.
type CompileCache struct {
	results sync.Map // of compileKey to func() plugincel.CompilationResult
}

// WithCache lets several CEL engines share their compiled expressions. By default only one engine's policies do.
func WithCache(cache *CompileCache) Option { return func(o *options) { o.cache = cache } }

// compileKey is all that a compilation depends on. A program finds its variables' values through its caller.
type compileKey struct {
	text, resultTypes, variableTypes string
	declared                         plugincel.OptionalVariableDeclarations
	mode                             environment.Type
}

// cachingCompiler compiles one policy's expressions.
type cachingCompiler struct {
	plugincel.Compiler
	cache *CompileCache
	// types has the type of each variable declared so far.
	types map[string]string
}

// variableUse finds a name that follows `variables` directly. Anything else that follows leaves the name empty.
var variableUse = regexp.MustCompile(`variables(?:\.(\w+))?`)

func (c *cachingCompiler) CompileCELExpression(e plugincel.ExpressionAccessor, declared plugincel.OptionalVariableDeclarations, mode environment.Type) plugincel.CompilationResult {
	var variableTypes strings.Builder
	for _, use := range variableUse.FindAllStringSubmatch(e.GetExpression(), -1) {
		if use[1] == "" {
			fmt.Fprint(&variableTypes, c.types)
		}
		variableTypes.WriteString(c.types[use[1]] + ";")
	}
	key := compileKey{e.GetExpression(), fmt.Sprint(e.ReturnTypes()), variableTypes.String(), declared, mode}
	compile, _ := c.cache.results.LoadOrStore(key, sync.OnceValue(func() plugincel.CompilationResult {
		return c.Compiler.CompileCELExpression(e, declared, mode)
	}))
	result := compile.(func() plugincel.CompilationResult)()
	// The accessor has the validation's static message.
	result.ExpressionAccessor = e
	if variable, ok := e.(*validating.Variable); ok {
		c.types[variable.Name] = fmt.Sprint(result.OutputType)
	}
	return result
}

// CompileCondition mirrors that of the API server's conditionCompiler, which cannot be given another Compiler.
func (c *cachingCompiler) CompileCondition(expressions []plugincel.ExpressionAccessor, declared plugincel.OptionalVariableDeclarations, mode environment.Type) plugincel.ConditionEvaluator {
	results := make([]plugincel.CompilationResult, len(expressions))
	for i, e := range expressions {
		if e != nil {
			results[i] = c.CompileCELExpression(e, declared, mode)
		}
	}
	return plugincel.NewCondition(results)
}
