package tocrd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// field is a place in the new or the old object, as a CRD's rule reaches it.
type field struct {
	// access reads the value. That is safe only if all the tests hold.
	access string
	tests  []string
	// kind is the schema's type, or empty for an integer or string.
	kind string
}

func findField(schema *apiextensionsv1.JSONSchemaProps, old bool, path []string) (field, error) {
	f := field{access: "self"}
	if old {
		f.access = "oldSelf"
	}
	dotted := strings.Join(path, ".")
	if len(path) == 0 || path[0] == "metadata" {
		return f, fmt.Errorf("a CRD's rule cannot read %s", dotted)
	}
	for _, key := range path {
		property, declared := schema.Properties[key]
		escaped, escapable := apiservercel.Escape(key)
		switch values := schema.AdditionalProperties; {
		case declared && escapable:
			f.access += "." + escaped
			f.tests, schema = append(f.tests, "has("+f.access+")"), &property
		case values != nil && values.Schema != nil && !values.Schema.Nullable:
			f.tests = append(f.tests, program.Quote(key)+" in "+f.access)
			f.access, schema = f.access+"["+program.Quote(key)+"]", values.Schema
		default:
			return f, fmt.Errorf("the schema does not declare %s in a way that a rule can read", dotted)
		}
	}
	f.kind = schema.Type
	// A rule sees a string of such a format as a timestamp, a duration or bytes, and no longer as its text.
	if f.kind == "" && !schema.XIntOrString || slices.Contains([]string{"date", "date-time", "duration", "byte"}, schema.Format) {
		return f, fmt.Errorf("the schema gives %s no type that a rule can compare as text", dotted)
	}
	return f, nil
}

// celType is dyn for an integer or string.
func (f field) celType() *types.Type {
	return cmp.Or(map[string]*types.Type{
		"string": types.StringType, "integer": types.IntType, "number": types.DoubleType, "boolean": types.BoolType,
		"array": types.NewListType(types.DynType), "object": types.NewMapType(types.StringType, types.DynType),
	}[f.kind], types.DynType)
}

// undecidedField interrupts an evaluation that needs to know whether the field is present.
type undecidedField struct{ field }

func (u undecidedField) Error() string { return "the presence of " + u.access + " is not decided" }
