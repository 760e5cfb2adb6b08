package proof

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/lockstep/lockstep/generator/internal/backend/torego/passes"
	"github.com/lockstep/lockstep/generator/internal/source/program"
)

var objects = flag.Int("objects", 25, "random objects for each random expression")

type tally map[string]int

func TestRandomExpressions(t *testing.T) {
	opas, seen := bothOPAs(t), tally{}
	rapid.Check(t, func(t *rapid.T) { compareRandom(t, passes.All(), opas, seen) })
	t.Log(seen)
	for _, outcome := range []string{isTrue, isFalse, isError} {
		require.Greater(t, seen[outcome], seen["comparisons"]/10, "too few cases are %s to prove anything", outcome)
	}
	seen.requireFewLeftOut(t)
}

// requireFewLeftOut bounds each way in which a case is not compared, so that none can grow to hide a fault.
func (seen tally) requireFewLeftOut(t *testing.T) {
	require.Positive(t, seen["comparisons"])
	for _, reason := range []string{"ill typed", "refused", "refused by the server"} {
		require.LessOrEqual(t, seen[reason], seen["expressions"]/10, reason)
	}
	for _, reason := range []string{"cel-go panics", "by key order"} {
		require.LessOrEqual(t, seen[reason], seen["comparisons"]/100, reason)
	}
}

func TestEachPassAlone(t *testing.T) {
	seen := tally{}
	rapid.Check(t, func(t *rapid.T) {
		all := passes.All()
		i := (&writer{t: t}).choose(len(all) + 1)
		compareRandom(t, all[i:min(i+1, len(all))], []opa{&newOPA{}}, seen)
	})
	t.Log(seen)
	seen.requireFewLeftOut(t)
}

// compareRandom draws an expression of any sort. One that is not a bool is compared with object.want, which is set to
// the value that CEL gives, so a wrong value shows as false.
func compareRandom(t *rapid.T, optimisations []passes.Pass, opas []opa, seen tally) {
	w := &writer{t: t, bare: true}
	w.plain = w.choose(2) == 0
	body := func(sort string, scope ...local) program.Expr { return program.Expr{Text: w.write(sort, 2, scope)} }
	variables := []program.Variable{{Name: "b", Expr: body("b")}, {Name: "d", Expr: body("d")}}
	functions := []program.Function{
		{Name: "test", Params: []string{"p"}, Expr: body("b", local{"p", "d"})},
		{Name: "pick", Params: []string{"p", "q"}, Expr: body("d", local{"p", "d"}, local{"q", "d"})},
	}
	w.bare = false
	sort := []string{"b", "b", "b", "b", "d", "d", "i", "s", "l", "m", "S"}[w.choose(11)]
	text := w.write(sort, 1+w.choose(4), nil)
	variables = append(variables, program.Variable{Name: "subject", Expr: program.Expr{Text: text}})
	if sort != "b" {
		text = fmt.Sprintf("dyn(%s) == object.want", text)
	}
	p := validating(w.plain, text)
	p.Variables, p.Functions = variables, functions
	t.Logf("%s\nwith %v %v", text, variables[:2], functions)

	checked, err := program.Check(p)
	if err != nil {
		seen["ill typed"]++
		t.Skip(err)
	}
	s, err := prepare(t, checked, optimisations, opas)
	if err != nil {
		seen["refused"]++
		t.Skip(err)
	}
	if !s.plans() {
		seen["refused by the server"]++
		t.Skip("the API server would refuse it")
	}
	seen["expressions"]++
	for range *objects {
		object := w.object(2)
		object["want"] = toJSON(s.eval(checked.Variable("subject").Tree, withSortedMaps(object)))
		s.panicked = false
		want := s.inCEL(object)
		if slices.ContainsFunc(opas, func(o opa) bool { return !slices.Equal(want, s.inRego(t, o, object)) }) {
			if s.panicked {
				seen["cel-go panics"]++
				continue
			}
			// A macro over a map from the object may see its keys in any order. Rego's is the sorted one.
			want = s.inCEL(withSortedMaps(object))
			s.expect(t, object, want)
			seen["by key order"]++
		}
		seen["comparisons"]++
		seen[want[0]]++
	}
}

// toJSON gives null for an error. Integers past 2^53 become strings, as they do in CEL's own JSON.
func toJSON(value ref.Val) any {
	if types.IsError(value) {
		return nil
	}
	converted, err := value.ConvertToNative(reflect.TypeFor[*structpb.Value]())
	if err != nil {
		return nil
	}
	return converted.(*structpb.Value).AsInterface()
}
