package proof

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	helm "helm.sh/helm/v4/pkg/engine"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/lazy"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/generator/internal/backend/tocel"
	"github.com/lockstep/lockstep/generator/internal/partial"
	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/harness/cases"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
	"github.com/lockstep/lockstep/policies"
)

var (
	variantRequests = flag.Int("variants.requests", 12, "how many requests each setting of a policy's switches is tried on")
	variantSeed     = flag.Uint64("variants.seed", 1, "the seed of TestEveryVariantAgreesWithItsSource")
)

// TestEveryVariantAgreesWithItsSource finds parameters that select each variant of each expression, has the chart pick
// and fill it, and compares its value or its failure with the source's, which cel-go evaluates as it is written.
func TestEveryVariantAgreesWithItsSource(t *testing.T) {
	set, err := generator.Load()
	require.NoError(t, err)
	charts, err := set.Charts()
	require.NoError(t, err)
	sources, err := policy.Load(policy.Root{FS: policies.FS(), Name: "policies", Shipped: true, Compiled: true})
	require.NoError(t, err)
	var failures atomic.Int64
	t.Cleanup(func() { assert.NotZero(t, failures.Load(), "the requests must reach errors too") })
	for _, source := range sources {
		t.Run(source.Name, func(t *testing.T) {
			t.Parallel()
			c := newComparison(t, source, charts)
			variants := 0
			for _, e := range c.expressions {
				for i, variant := range e.variants {
					for attempt := 0; !e.tried[i]; attempt++ {
						require.Less(t, attempt, 100, "no parameters select %s when %q", e.name, variant.When)
						c.compare(c.paramsFor(variant))
					}
					variants++
				}
			}
			t.Logf("%d variants, %d values and %d failures compared", variants, c.values, c.failures)
			require.NotZero(t, c.values)
			failures.Add(int64(c.failures))
		})
	}
}

// emitted is one expression of a VAP, beside what it must give.
type emitted struct {
	name       string
	isVariable bool
	variants   []tocel.Variant
	tried      map[int]bool
	source     func() ref.Val
}

type comparison struct {
	*reference
	t                *testing.T
	random           *rand.Rand
	chart            *helmchart.Chart
	lowered          *tocel.Policy
	expressions      []*emitted
	data             map[string]any // the policy, as the chart has it
	parsed           map[string]*cel.Ast
	rules            []map[string]any
	requests         []map[string]any
	values, failures int
}

// pickAll gives the switches, and the text of each expression, as the chart's own templates find them.
const pickAll = `{{- $build := dict "params" .Values.params "switches" dict "used" dict }}
{{- include "lockstep.setSwitches" (list .Values .Values.params $build.switches) }}
{{- $texts := list }}
{{- range .Values.expressions }}{{ include "lockstep.pick" (list $build .) }}{{ $texts = append $texts $build.text }}{{ end }}
{{- toJson (dict "switches" $build.switches "texts" $texts) }}`

func newComparison(t *testing.T, source *policy.Policy, charts map[string][]byte) *comparison {
	linked, err := link.Link(source)
	require.NoError(t, err)
	checked, err := program.Check(linked.Program())
	require.NoError(t, err)
	c := &comparison{t: t, random: rand.New(rand.NewPCG(*variantSeed, 0)), parsed: map[string]*cel.Ast{}}
	c.lowered, err = tocel.Lower(linked, checked)
	require.NoError(t, err)
	c.reference, err = newReference(checked)
	require.NoError(t, err)
	c.asVAP = true
	c.env, err = c.env.Extend(cel.Function(program.Now,
		cel.Overload("lockstep_now", nil, cel.StringType, cel.FunctionBinding(func(...ref.Val) ref.Val { return requestTime(c.inputs) }))))
	require.NoError(t, err)
	c.chart = &helmchart.Chart{Metadata: &helmchart.Metadata{Name: "c"}, Templates: []*common.File{
		{Name: "templates/_variants.tpl", Data: charts["lockstep/templates/_variants.tpl"]}, {Name: "templates/out", Data: []byte(pickAll)},
		{Name: "templates/_pod_defaults.tpl", Data: charts["lockstep/templates/_pod_defaults.tpl"]},
	}}
	c.listExpressions()
	var all [][]tocel.Variant
	for _, e := range c.expressions {
		all = append(all, e.variants)
	}
	c.data = asObject(t, map[string]any{"switches": c.lowered.Switches, "subsets": c.lowered.Subsets, "expressions": all})
	c.readCases(linked, charts)
	return c
}

func (c *comparison) listExpressions() {
	add := func(name string, isVariable bool, variants []tocel.Variant, source func() ref.Val) {
		if len(variants) > 0 {
			c.expressions = append(c.expressions, &emitted{name, isVariable, variants, map[int]bool{}, source})
		}
	}
	value := func(tree *program.Tree) func() ref.Val { return func() ref.Val { return c.run(tree.AST, c.inputs) } }
	test := func(tree *program.Tree) func() ref.Val {
		return func() ref.Val {
			if result, isBool := value(tree)().(types.Bool); isBool {
				return result
			}
			return types.NewErr("no bool")
		}
	}
	message := func(quiet, words *program.Tree) func() ref.Val {
		return func() ref.Val {
			if passes := test(quiet)(); passes != types.False {
				// Nobody reads the message of a validation that holds, or fails to evaluate.
				return nil
			}
			return value(words)()
		}
	}
	for _, v := range c.lowered.Variables {
		add(v.Name, true, v.Variants, value(&c.checked.Variable(v.Name).Tree))
	}
	for _, v := range c.lowered.Conditions {
		i := slices.IndexFunc(c.checked.MatchConditions, func(d *program.Definition) bool { return d.Name == v.Name })
		add(v.Name, false, v.Variants, test(&c.checked.MatchConditions[i].Tree))
	}
	for i, v := range c.lowered.Validations {
		source := &c.checked.Validations[i]
		add("validation "+v.ID, false, v.Variants, test(&source.Expr))
		add("message of "+v.ID, false, v.Messages, message(source.Quiet, source.Message))
		add("offenders of "+v.ID, false, v.Offenders, value(source.Offenders))
	}
}

// readCases takes the rules' parameters and the requests from the policy's cases, since they reach its logic.
func (c *comparison) readCases(linked *link.Policy, charts map[string][]byte) {
	data, err := fs.ReadFile(linked.Source.Folder, "cases.yaml")
	require.NoError(c.t, err)
	suite, err := cases.Parse("cases.yaml", data)
	require.NoError(c.t, err)
	rendered := map[*cases.Values]bool{}
	for _, one := range suite.Cases {
		for _, step := range one.Steps {
			_, arrived := step.Arrival(c.t.Context())
			admission, err := arrived.AdmissionRequest()
			require.NoError(c.t, err)
			c.requests = append(c.requests, asObject(c.t, admission))
		}
		// Rendering is slow, and a few rules give every parameter a value.
		if rendered[one.Values] || len(rendered) > 8 {
			continue
		}
		rendered[one.Values] = true
		v, err := values.Parse("values", one.Values.YAML)
		require.NoError(c.t, err)
		bundle, err := render.Render(charts, v, render.Options{Engine: "rego"})
		require.NoError(c.t, err)
		for _, object := range bundle.Unstructured() {
			if object.GetKind() == linked.Source.ConstraintKind() {
				rule := asObject(c.t, linked.Fallbacks())
				maps.Copy(rule, object.Object["spec"].(map[string]any)["parameters"].(map[string]any))
				c.rules = append(c.rules, rule)
			}
		}
	}
}

func asObject(t *testing.T, value any) (object map[string]any) {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	require.NoError(t, utiljson.Unmarshal(text, &object))
	return object
}

func choose[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// sharedSamples has values, other than empty ones, of the parameters that every rule has and few cases use.
const sharedSamples = `{
  "rule_labels": [[{"key": "app", "value": "game"}]], "rule_exemptUsers": [["admin"]], "rule_exemptGroups": [["system:masters"]],
  "rule_patterns": [["^(?:t.*)$"], ["."]], "rule_excludedPatterns": [["^(?:kube-.*)$"]], "rule_help": ["ask \"us\""], "rule_listedOnly": [true],
  "rule_exceptionKeys": [["names"]], "rule_onlyContainers": [["game"], ["main", "sidecar"]], "rule_nameSuffixes": [{"Job": "-[0-9]+$"}], "rule_tenantKey": [".{0,4}$"],
  "rule_usualQuota": [{"pods": "2", "requests.cpu": "1", "limits.memory": "1Gi"}], "rule_exemptUserPrefixes": [["adm"]], "rule_namespaceKey": [".{0,4}$"], "rule_passing": [["big"]], "rule_leftOut": [["limit-max"]],
  "rule_quotaKeys": [["gold.storageclass.example.com/snapshots"]],
  "rule_exceptionsIn": [{"*": [0]}, {"*": [], "default": [0]}], "rule_defaultsIn": [{"default": "1"}], "rule_defaultLimits": [{"memory": "1Gi"}],
  "rule_defaultRequests": [{"cpu": "1"}], "rule_otherLimits": [{"1": {"cpu": "2"}}], "rule_otherRequests": [{"1": {"cpu": "2"}}],
  "rule_podDefaultsIn": [{"default": "usual"}], "rule_podDefaults": [{"usual": {"runtimeClassName": "gvisor", "hostUsers": false,
    "nodeSelector": {"example.com/pool": "games"}, "tolerations": [{"key": "spot"}], "securityContext": {"runAsNonRoot": true}}}],
  "rule_podTemplates": [{"sandbox.opensandbox.io/BatchSandbox": ["spec", "template"]}],
  "rule_replicas": [{"sandbox.opensandbox.io/BatchSandbox": ["spec", "replicas"]}],
  "rule_rollsOn": [{"sandbox.opensandbox.io/BatchSandbox": [{"at": ["spec"], "but": ["template", "replicas"]}, {"at": ["spec", "template"]}]}],
  "rule_stopped": [{"sandbox.opensandbox.io/BatchSandbox": ["spec", "replicas"]}], "rule_stoppedAt": [{"sandbox.opensandbox.io/BatchSandbox": "1"}],
  "rule_controllerUsers": [{"sandbox.opensandbox.io/BatchSandbox": ["developer"]}], "rule_endsWith": [{"/Pod": ["apps/ReplicaSet"]}],
  "rule_expires": [{"sandbox.opensandbox.io/BatchSandbox": ["spec", "expireTime"]}], "rule_fills": [{"/Pod": {"serviceAccountName": "runner"}}],
  "rule_copiedLabels": [{"sandbox.opensandbox.io/BatchSandbox": ["metadata", "labels"]}],
  "rule_podLabels": [{"sandbox.opensandbox.io/BatchSandbox": {"app": "game"}}],
  "rule_podPatches": [{"sandbox.opensandbox.io/BatchSandbox": ["spec", "shardPatches"]}], "rule_agonesSpec": [{"sandbox.opensandbox.io/BatchSandbox": ["spec"]}],
  "rule_exceptions": [[{"namespaces": ["."]}], [{"namespaces": ["."], "only": [], "labels": ["app=game"]}],
    [{"namespaces": ["."], "names": ["game", "subject"], "ends": ["2100-01-01T00:00:00Z"]}, {"namespaces": ["^x"], "excuses": ["a/game"]}]]
}`

// paramsFor starts from one of the cases' rules, and changes it until the switches are as the variant wants them.
func (c *comparison) paramsFor(variant tocel.Variant) map[string]any {
	params := maps.Clone(choose(c.random, c.rules))
	if len(variant.When) == 0 {
		return params
	}
	var samples map[string][]any
	require.NoError(c.t, json.Unmarshal([]byte(sharedSamples), &samples))
	for word := range strings.FieldsSeq(choose(c.random, variant.When)) {
		name, off := strings.CutPrefix(word, "!")
		question := c.lowered.Switches[name]
		answer := answer
		if subset, found := c.lowered.Subsets[question.Parameter]; found {
			question.Parameter, answer = subset.Of, answerFor(subset)
		}
		now := params[question.Parameter]
		if answer(question, now) != off {
			continue
		}
		candidates := slices.Clone(samples[question.Parameter])
		for _, rule := range c.rules {
			candidates = append(candidates, rule[question.Parameter])
		}
		switch now := now.(type) {
		case bool:
			candidates = []any{!now}
		case map[string]any:
			candidates = append(candidates, map[string]any{})
		case []any:
			if question.Plain {
				candidates = nil
				for _, key := range []string{"cpu", "ephemeral-storage"} {
					candidates = append(candidates, []any{map[string]any{"key": key, "value": "2", "thousandths": "2000"}})
				}
			} else if candidates = append(neighbours(now, candidates), []any{}); question.Has != nil {
				without := slices.DeleteFunc(slices.Clone(now), func(item any) bool { return item == *question.Has })
				candidates = []any{without, append(slices.Clone(now), *question.Has)}
			}
		case string:
			for _, other := range c.lowered.Switches {
				if other.Parameter == question.Parameter {
					for _, text := range other.OneOf {
						candidates = append(candidates, text)
					}
				}
			}
			candidates = append(candidates, "")
			slices.SortFunc(candidates, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		}
		candidates = slices.DeleteFunc(candidates, func(value any) bool { return value == nil || answer(question, value) == off })
		require.NotEmpty(c.t, candidates, "no case has a value for %s", word)
		params[question.Parameter] = choose(c.random, candidates)
	}
	return params
}

// neighbours adds to the candidates a long form of a list, the list with one more of their items, and every run of its own.
func neighbours(list, candidates []any) []any {
	out := append(slices.Clone(candidates), slices.Repeat(list, 5))
	for _, candidate := range candidates {
		items, _ := candidate.([]any)
		for _, item := range items {
			out = append(out, append(slices.Clone(list), item))
		}
	}
	for i := range list {
		out = append(out, list[:i], list[i:], slices.Delete(slices.Clone(list), i, i+1))
	}
	return out
}

// answerFor answers a question about a subset from the whole list.
func answerFor(subset partial.Subset) func(partial.Switch, any) bool {
	pattern := regexp.MustCompile(subset.Pattern)
	return func(question partial.Switch, value any) bool {
		items, _ := value.([]any)
		return answer(question, slices.DeleteFunc(slices.Clone(items), func(item any) bool { return !pattern.MatchString(item.(string)) }))
	}
}

func answer(question partial.Switch, value any) bool {
	switch {
	case question.Short:
		items, _ := value.([]any)
		return len(items) <= 4
	case question.Plain:
		items, _ := value.([]any)
		return len(items) > 0 && !slices.ContainsFunc(items, func(entry any) bool { return strings.ContainsAny(entry.(map[string]any)["key"].(string), "-./") })
	case question.OneOf != nil:
		return slices.Contains(question.OneOf, fmt.Sprint(value))
	case question.Has != nil:
		items, _ := value.([]any)
		return slices.Contains(items, any(*question.Has))
	}
	return !slices.Contains([]string{"false", "", "[]", "map[]", "<nil>", "0"}, fmt.Sprint(value))
}

// fill gives each expression's text for a rule, and the expressions whose variant no rule has had before.
func (c *comparison) fill(params map[string]any) (texts []string, untried map[*emitted]bool) {
	untried = map[*emitted]bool{}
	given := asObject(c.t, map[string]any{"params": params})
	maps.Copy(given, c.data)
	files, err := helm.Render(c.chart, common.Values{"Values": given})
	require.NoError(c.t, err)
	var picked struct {
		Switches map[string]bool
		Texts    []string
	}
	require.NoError(c.t, json.Unmarshal([]byte(files["c/templates/out"]), &picked))
	isRight := func(when string) bool {
		return !slices.ContainsFunc(strings.Fields(when), func(word string) bool { return !picked.Switches[word] })
	}
	for _, e := range c.expressions {
		right := 0
		for i, variant := range e.variants {
			if len(variant.When) == 0 || slices.ContainsFunc(variant.When, isRight) {
				untried[e] = !e.tried[i]
				e.tried[i], right = true, right+1
			}
		}
		require.Equal(c.t, 1, right, "variants of %s for %v", e.name, params)
	}
	return picked.Texts, untried
}

func (c *comparison) compare(params map[string]any) {
	texts, untried := c.fill(params)
	for range *variantRequests {
		request := runtime.DeepCopyJSON(choose(c.random, c.requests))
		if request["operation"] == "CREATE" && c.random.IntN(4) == 0 {
			request["operation"], request["oldObject"] = "UPDATE", runtime.DeepCopyJSONValue(request["object"])
		}
		for range c.random.IntN(3) {
			if object, found := request[choose(c.random, []string{"object", "object", "oldObject"})].(map[string]any); found {
				object["spec"] = disturbed(c.random, object["spec"])
			}
		}
		written, specialised := c.activation(request, params), c.activation(request, nil)
		c.inputs = written
		for _, d := range c.checked.Definitions {
			if !d.IsFunction {
				written["variables"].(*lazy.MapValue).Append(d.Name, func(*lazy.MapValue) ref.Val { return c.run(d.AST, written) })
			}
		}
		for i, e := range c.expressions {
			if e.isVariable {
				specialised["variables"].(*lazy.MapValue).Append(e.name, func(*lazy.MapValue) ref.Val { return c.run(c.parse(texts[i]), specialised) })
			}
		}
		for i, e := range c.expressions {
			if !untried[e] {
				continue
			}
			c.panicked = false
			want, got := e.source(), c.run(c.parse(texts[i]), specialised)
			if e.isVariable && c.checked.Variable(e.name).OnlyFirst {
				want, got = onlyFirst(want), onlyFirst(got)
			}
			// CEL walks a map in random order, so a source may have several right answers.
			for retry := 0; retry < 50 && want != nil && !types.IsError(want) && want.Equal(got) != types.True; retry++ {
				if want = e.source(); e.isVariable && c.checked.Variable(e.name).OnlyFirst {
					want = onlyFirst(want)
				}
			}
			switch {
			case want == nil, c.panicked:
			case types.IsError(want) && types.IsError(got):
				c.failures++
			case !types.IsError(want) && !types.IsError(got) && want.Equal(got) == types.True:
				c.values++
			default:
				shown, _ := json.Marshal(map[string]any{"params": params, "request": request})
				c.t.Fatalf("%s is %v, and its source gives %v\n%s\n%s", e.name, got, want, texts[i], shown)
			}
		}
	}
}

func onlyFirst(value ref.Val) ref.Val {
	if list, isList := value.(traits.Lister); isList && list.Size() != types.IntZero {
		return list.Get(types.IntZero)
	}
	return value
}

func (c *comparison) activation(request, params map[string]any) map[string]any {
	return map[string]any{
		"object": request["object"], "oldObject": request["oldObject"], "request": request, "params": params,
		"variables": lazy.NewMapValue(apiservercel.NewObjectType("kubernetes.variables", nil)),
	}
}

// parse leaves out the type check, which the cases' engines make, since the variables here have their source's types.
func (c *comparison) parse(text string) *cel.Ast {
	if c.parsed[text] == nil {
		tree, issues := c.env.Parse(text)
		require.NoError(c.t, issues.Err())
		c.parsed[text] = tree
	}
	return c.parsed[text]
}

// disturbed replaces or removes one value, most often a deep one.
func disturbed(random *rand.Rand, value any) any {
	if random.IntN(7) > 0 {
		if object, isMap := value.(map[string]any); isMap && len(object) > 0 {
			key := choose(random, slices.Sorted(maps.Keys(object)))
			if object[key] = disturbed(random, object[key]); random.IntN(12) == 0 {
				delete(object, key)
			}
			return object
		}
		if list, isList := value.([]any); isList && len(list) > 0 {
			i := random.IntN(len(list))
			list[i] = disturbed(random, list[i])
			return list
		}
	}
	return choose(random, []any{nil, true, false, "", "lots", "9Gi", "1m", int64(0), int64(99), 0.5, []any{}, []any{nil}, map[string]any{}, map[string]any{"a": nil}})
}

// requestTime is the latest time that the server has written into the object.
func requestTime(inputs map[string]any) ref.Val {
	object, _ := inputs["object"].(map[string]any)
	metadata, _ := object["metadata"].(map[string]any)
	latest, found := metadata["creationTimestamp"].(string)
	if !found {
		return types.NewErr("no time")
	}
	if writes, _ := metadata["managedFields"].([]any); inputs["request"].(map[string]any)["operation"] != "CREATE" {
		for _, write := range writes {
			at, _ := write.(map[string]any)["time"].(string)
			latest = max(latest, at)
		}
	}
	return types.String(latest)
}
