package proof

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	celpb "cel.dev/expr"
	_ "cel.dev/expr/conformance/proto2" // the data names these messages, so it cannot be read without them
	_ "cel.dev/expr/conformance/proto3"
	conformance "cel.dev/expr/conformance/test"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/passes"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// literal writes a value as CEL. It reports false for one that needs protobuf, or that has no literal.
func literal(v *celpb.Value) (string, bool) {
	join := func(values ...*celpb.Value) (texts []string, ok bool) {
		for _, item := range values {
			text, ok := literal(item)
			if !ok {
				return nil, false
			}
			texts = append(texts, "dyn("+text+")")
		}
		return texts, true
	}
	switch kind := v.GetKind().(type) {
	case *celpb.Value_ListValue:
		items, ok := join(kind.ListValue.GetValues()...)
		return "[" + strings.Join(items, ", ") + "]", ok
	case *celpb.Value_MapValue:
		var entries []string
		for _, entry := range kind.MapValue.GetEntries() {
			pair, ok := join(entry.GetKey(), entry.GetValue())
			if !ok {
				return "", false
			}
			entries = append(entries, strings.Join(pair, ": "))
		}
		return "{" + strings.Join(entries, ", ") + "}", true
	case *celpb.Value_TypeValue:
		return kind.TypeValue, true
	case *celpb.Value_NullValue:
		return "null", true
	case *celpb.Value_BoolValue:
		return strconv.FormatBool(kind.BoolValue), true
	case *celpb.Value_Int64Value:
		return strconv.FormatInt(kind.Int64Value, 10), true
	case *celpb.Value_Uint64Value:
		return strconv.FormatUint(kind.Uint64Value, 10) + "u", true
	case *celpb.Value_DoubleValue:
		text := strconv.FormatFloat(kind.DoubleValue, 'e', -1, 64)
		if strings.ContainsAny(text, "IN") {
			text = "double('" + text + "')"
		}
		return text, true
	case *celpb.Value_StringValue:
		return strconv.Quote(kind.StringValue), true
	case *celpb.Value_BytesValue:
		var text strings.Builder
		for _, b := range kind.BytesValue {
			text.WriteString(`\x` + strconv.FormatUint(0x100+uint64(b), 16)[1:])
		}
		return `b"` + text.String() + `"`, true
	}
	return "", false
}

// asValidation writes a test as an expression that must be true, or an error.
func asValidation(test *conformance.SimpleTest) (text, want string, ok bool) {
	text, want = "dyn("+test.GetExpr()+"\n)", isTrue
	expected := test.GetValue()
	if typed := test.GetTypedResult(); typed != nil {
		expected = typed.GetResult()
	}
	switch {
	case test.GetCheckOnly() || test.GetUnknown() != nil || test.GetAnyUnknowns() != nil || test.GetContainer() != "":
		return "", "", false
	case test.GetEvalError() != nil || test.GetAnyEvalErrors() != nil:
		text, want = "size(["+text+"]) == 1", isError
	case expected == nil:
		text += " == true"
	default:
		value, ok := literal(expected)
		if !ok {
			return "", "", false
		}
		text = "[" + text + "].all(got, got == " + value + " && type(got) == type(" + value + "))"
	}
	for name, binding := range test.GetBindings() {
		value, ok := literal(binding.GetValue())
		if !ok || strings.Contains(name, ".") {
			return "", "", false
		}
		text = "[" + value + "].all(" + name + ", " + text + ")"
	}
	return text, want, true
}

// TestConformance runs CEL's own tests. They are made of constants, so each also runs without any optimisation:
// otherwise the compiler would fold many of them, and the Rego would compute nothing.
func TestConformance(t *testing.T) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "cel.dev/expr").Output()
	require.NoError(t, err)
	files, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(dir)), "tests/simple/testdata/*.textproto"))
	require.NoError(t, err)
	opas, seen := bothOPAs(t), tally{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		var suite conformance.SimpleTestFile
		require.NoError(t, prototext.Unmarshal(data, &suite), file)
		for _, section := range suite.GetSection() {
			for _, test := range section.GetTest() {
				t.Run(suite.GetName()+"/"+section.GetName()+"/"+test.GetName(), func(t *testing.T) { seen[conform(t, test, opas)]++ })
			}
		}
	}
	t.Log(seen)
	// A test that is refused, or stops compiling, proves nothing, so every count is pinned.
	require.Equal(t, tally{
		"right": 1058, "as Kubernetes, which departs from the specification": 4, "refused": 174,
		"does not compile for Kubernetes": 388, "needs protobuf or a test environment": 720,
	}, seen)
}

func conform(t *testing.T, test *conformance.SimpleTest, opas []opa) string {
	text, want, ok := asValidation(test)
	if !ok || slices.ContainsFunc([]string{"TestAllTypes", "google.protobuf.", "cel.expr."}, func(word string) bool { return strings.Contains(text, word) }) {
		return "needs protobuf or a test environment"
	}
	checked, err := program.Check(validating(true, text))
	if err != nil {
		return "does not compile for Kubernetes"
	}
	verdict := "right"
	for i, optimisations := range [][]passes.Pass{nil, passes.All()} {
		s, err := prepare(t, checked, optimisations, opas[:len(opas)-i])
		if err != nil {
			return "refused"
		}
		if got := s.inCEL(nil)[0]; got != want {
			t.Logf("%s is %s in Kubernetes, and %s in the specification", test.GetExpr(), got, want)
			want, verdict = got, "as Kubernetes, which departs from the specification"
		}
		s.expect(t, nil, []string{want})
	}
	return verdict
}
