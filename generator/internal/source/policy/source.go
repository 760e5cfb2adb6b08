package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lockstep/lockstep/generator/internal/source/program"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/feature"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// wordPattern has no underscore, which leaves every name with one to the generator.
var wordPattern = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9]*$`)

type policySource struct {
	scopeSource
	Pos              diag.Pos
	Description      string   `yaml:"description"`
	Documentation    string   `yaml:"documentation"`
	Kinds            Kinds    `yaml:"kinds"`
	Operations       []string `yaml:"operations"`
	PodOperations    []string `yaml:"podOperations"`
	MatchConstraints struct {
		ResourceRules []resourceRuleSource `yaml:"resourceRules"`
	} `yaml:"matchConstraints"`
	Features        []Feature            `yaml:"features"`
	Parameters      *yaml.Node           `yaml:"parameters"`
	Ascending       [][]string           `yaml:"ascending"`
	Directions      chartmeta.Directions `yaml:"directions"`
	MatchConditions []variableSource     `yaml:"matchConditions"`
	Judges          *yaml.Node           `yaml:"judges"`
	RefuseRestarts  *bool                `yaml:"refuseRestarts"`
	Validations     []validationSource   `yaml:"validations"`
}

type scopeSource struct {
	Variables []variableSource `yaml:"variables"`
	Functions []functionSource `yaml:"functions"`
}

type variableSource struct {
	Pos         diag.Pos
	Name        string     `yaml:"name"`
	Description string     `yaml:"description"`
	Private     bool       `yaml:"private"`
	Expression  *yaml.Node `yaml:"expression"`
}

type functionSource struct {
	variableSource
	Params []string `yaml:"params"`
}

type validationSource struct {
	Pos               diag.Pos
	ID                string     `yaml:"id"`
	Description       string     `yaml:"description"`
	When              string     `yaml:"when"`
	Expression        *yaml.Node `yaml:"expression"`
	ForEach           *yaml.Node `yaml:"forEach"`
	Let               *yaml.Node `yaml:"let"`
	Container         *yaml.Node `yaml:"container"`
	Field             *yaml.Node `yaml:"field"`
	Shortcut          *yaml.Node `yaml:"shortcut"`
	Judges            *yaml.Node `yaml:"judges"`
	Message           string     `yaml:"message"`
	MessageExpression *yaml.Node `yaml:"messageExpression"`
}

// reader turns one decoded file into checked values.
type reader struct {
	file     *yamlfile.File
	problems diag.List
}

// at is the place of the value under a path from the top of the file.
func (r *reader) at(path ...string) diag.Pos {
	field, _ := yamlfile.Find(r.file.Root, path...)
	return r.file.Pos(field.Value)
}

func (r *reader) policy(source policySource) *Policy {
	p := &Policy{
		Pos:           source.Pos,
		Description:   strings.TrimSpace(source.Description),
		Documentation: strings.TrimSpace(source.Documentation),
		Features:      source.Features,
		Ascending:     source.Ascending,
		Directions:    source.Directions,
		Judges:        r.optionalExpr(source.Judges),
		Scopes:        []Scope{r.scope(source.scopeSource)},
	}
	if p.Description == "" {
		r.problems.Add(source.Pos, "the policy has no description", "say in a sentence what it enforces")
	}
	r.match(p, source)
	p.RefuseRestarts = p.HasTemplates()
	if source.RefuseRestarts != nil {
		p.RefuseRestarts = *source.RefuseRestarts
	}
	if p.RefuseRestarts && !p.HasTemplates() {
		r.problems.Add(r.at("refuseRestarts"), "only a workload restarts", "set `kinds: workloads`, or remove the key")
	}
	p.Parameters = r.parameters(source.Parameters, nil)
	r.checkAscending(p)
	r.checkDirections(r.at("directions"), p.Directions)
	for i, needed := range p.Features {
		pos := r.at("features", strconv.Itoa(i))
		r.oneOf(pos, "feature", needed.Name, feature.Names())
		r.checkWhen(p, pos, needed.When)
	}
	for _, condition := range source.MatchConditions {
		taken := slices.ContainsFunc(p.MatchConditions, func(v program.Variable) bool { return v.Name == condition.Name })
		r.checkID(condition.Pos, "a match condition's name", strings.ToLower(condition.Name), taken)
		p.MatchConditions = append(p.MatchConditions, r.variable(condition))
	}
	if len(source.Validations) == 0 {
		r.problems.Add(source.Pos, "the policy has no validations", "")
	}
	for _, validation := range source.Validations {
		p.Validations = append(p.Validations, r.validation(p, validation))
	}
	return p
}

func (r *reader) validation(p *Policy, source validationSource) Validation {
	taken := slices.ContainsFunc(p.Validations, func(v Validation) bool { return v.ID == source.ID })
	r.checkID(source.Pos, "a validation's id", source.ID, taken)
	r.checkWhen(p, source.Pos, source.When)
	message := strings.TrimSpace(source.Message)
	switch {
	case strings.ContainsAny(message, "\r\n"):
		r.problems.Add(source.Pos, "the message has a line break, which Kubernetes refuses", "write it on one line")
	case message == "" && source.MessageExpression == nil:
		r.problems.Add(source.Pos, "the validation has no message", "add a message or a messageExpression that says what to fix")
	case message == "":
		message = "validation " + source.ID + " failed"
	}
	if source.Shortcut != nil {
		r.problems.Add(r.file.Pos(source.Shortcut), "shortcut does nothing", "delete the key")
	}
	if source.ForEach == nil && source.Container != nil {
		r.problems.Add(source.Pos, "container goes with forEach", "loop over the containers, as in `forEach: {c: variables.containers}`")
	}
	if source.ForEach == nil && source.Let != nil {
		r.problems.Add(source.Pos, "let goes with forEach", "outside a loop, name the value under variables")
	}
	return Validation{
		ID:                source.ID,
		Description:       source.Description,
		When:              source.When,
		Expression:        r.expr(source.Pos, source.Expression),
		ForEach:           r.named(source.ForEach, "forEach must map names to lists", "write `forEach: {c: variables.containers}`"),
		Let:               r.named(source.Let, "let must map names to expressions", "write `let: {image: c.image}`"),
		Container:         r.optionalExpr(source.Container),
		Field:             r.optionalExpr(source.Field),
		Judges:            r.optionalExpr(source.Judges),
		Message:           message,
		MessageExpression: r.optionalExpr(source.MessageExpression),
	}
}

// named reads a mapping from names to expressions, in the author's order.
func (r *reader) named(node *yaml.Node, problem, fix string) []program.Variable {
	if node == nil {
		return nil
	}
	var all []program.Variable
	for _, field := range yamlfile.Fields(node) {
		r.checkWord(r.file.Pos(field.Key), "a loop's variable", field.Key.Value)
		all = append(all, program.Variable{Name: field.Key.Value, Expr: r.expr(r.file.Pos(field.Key), field.Value)})
	}
	if all == nil {
		r.problems.Add(r.file.Pos(node), problem, fix)
	}
	return all
}

func (r *reader) scope(source scopeSource) Scope {
	var scope Scope
	for _, v := range source.Variables {
		r.checkWord(v.Pos, "a variable", v.Name)
		scope.Variables = append(scope.Variables, r.variable(v))
	}
	for _, f := range source.Functions {
		r.checkWord(f.Pos, "a function", f.Name)
		for _, param := range f.Params {
			r.checkWord(f.Pos, "a function's parameter", param)
		}
		scope.Functions = append(scope.Functions,
			program.Function{Name: f.Name, Doc: f.Description, Params: f.Params, Expr: r.expr(f.Pos, f.Expression), Origin: program.Origin{Private: f.Private}})
	}
	return scope
}

func (r *reader) variable(source variableSource) program.Variable {
	return program.Variable{Name: source.Name, Doc: source.Description, Expr: r.expr(source.Pos, source.Expression), Origin: program.Origin{Private: source.Private}}
}

func (r *reader) expr(owner diag.Pos, node *yaml.Node) program.Expr {
	if node == nil {
		r.problems.Add(owner, "the expression is missing", "")
		return program.Expr{}
	}
	// YAML takes a leading [, { or ! for its own syntax, and `a ? b : c` for a mapping.
	if node.Kind != yaml.ScalarNode || node.Style&yaml.TaggedStyle != 0 || strings.HasPrefix(r.textAt(node), "!") {
		r.problems.Add(r.file.Pos(node), "YAML does not read this expression as text", "put it on its own line after |-")
	}
	return program.Expr{Text: node.Value, At: func(offset int) diag.Pos { return r.file.PosIn(node, offset) }}
}

// textAt is the rest of the line from a node's start. A `! ` there is a tag that the YAML library drops without a trace.
func (r *reader) textAt(node *yaml.Node) string {
	number := 0
	for line := range strings.Lines(string(r.file.Text)) {
		if number++; number == node.Line {
			runes := []rune(line)
			return string(runes[min(node.Column-1, len(runes)):])
		}
	}
	return ""
}

func (r *reader) optionalExpr(node *yaml.Node) *program.Expr {
	if node == nil {
		return nil
	}
	return new(r.expr(diag.Pos{}, node))
}

func (r *reader) checkWord(pos diag.Pos, what, name string) {
	if !wordPattern.MatchString(name) {
		r.problems.Add(pos, fmt.Sprintf("%q cannot name %s", name, what), "use letters and digits, as in maxReplicas")
	}
}

func (r *reader) checkID(pos diag.Pos, what, id string, taken bool) {
	switch {
	case !namePattern.MatchString(id) || len(id) > maxNameLength:
		r.problems.Add(pos, fmt.Sprintf("%q cannot be %s", id, what), "use lower-case letters, digits and dashes, as in limit-max")
	case taken:
		r.problems.Add(pos, fmt.Sprintf("%q is already %s", id, what), "rename one")
	}
}

func (r *reader) oneOf(pos diag.Pos, what, word string, choices []string) bool {
	known := slices.Contains(choices, word)
	if !known {
		r.problems.Add(pos, fmt.Sprintf("unknown %s %q", what, word), diag.Suggest(word, choices))
	}
	return known
}

// IsWord reports whether an author may use name for a variable, a function or a parameter.
func IsWord(name string) bool { return wordPattern.MatchString(name) }
