package tocel

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

func variable(name, text string) link.Definition {
	return link.Definition{Function: program.Function{Name: name, Expr: program.Expr{Text: text}}}
}

func forPod(text string, definitions ...link.Definition) string {
	return newPodWriter(newExpander(definitions), definitions).write(text)
}

func TestWritingForAPod(t *testing.T) {
	definitions := []link.Definition{
		variable("isPod", "request.kind.group + '/' + request.kind.kind in ['/Pod']"),
		variable("spec", "variables.isPod ? object.spec : object.spec.template.spec"),
		variable("sum", "object.a + 1"),
		{IsFunction: true, Function: program.Function{Name: "named", Params: []string{"x"}, Expr: program.Expr{Text: "variables.spec[x]"}}},
	}
	for text, want := range map[string]string{
		"variables.spec.x":      "object.spec.x",
		"variables.sum * 2 > 3": "(object.a + 1) * 2 > 3",
		"named('x')":            "object.spec['x']",

		"!variables.isPod ? object.a : object.b ? {1: object.c}[1] : object.d": "object.b ? {1: object.c}[1] : object.d",
		"variables.isPod ? {1: object.c}[1] : object.d":                        "{1: object.c}[1]",
		"has(request.kind.kind) && request.kind.version == 'v1'":               "has(request.kind.kind) && request.kind.version == 'v1'",
		"object.request.kind.kind == 'variables.spec'":                         "object.request.kind.kind == 'variables.spec'",
		"1 / 0 == 1 ? object.a : object.b":                                     "1 / 0 == 1 ? object.a : object.b",
	} {
		assert.Equal(t, want, forPod(text, definitions...), text)
	}
}

func TestAShortcutThatDoublesEndsEarly(t *testing.T) {
	chain := func(first string) []link.Definition {
		definitions := []link.Definition{variable("v0", first)}
		for i := range 60 {
			definitions = append(definitions, variable(fmt.Sprint("v", i+1), fmt.Sprintf("variables.v%d && variables.v%[1]d", i)))
		}
		return definitions
	}
	assert.Equal(t, "true", forPod("variables.v60", chain("true")...))
	assert.Greater(t, len(forPod("variables.v60", chain("object.a")...)), maxLength)
}
