// Package canary reads a policy's canaries.yaml: two CEL expressions that turn a rule's parameters into objects that
// the rule must refuse, and objects that it must admit. No policy is known here, so users' own get canaries alike.
package canary

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

const fileName = "canaries.yaml"

// Set is one policy's canaries.
type Set struct {
	// FromStored says that the canaries are changes to an object that the cluster holds.
	FromStored    bool
	refuse, admit expression
	// edges has no program if the policy has none.
	edges expression
}

type expression struct {
	program cel.Program
	pos     diag.Pos
}

// Input is what the expressions see.
type Input struct {
	// Params are the rule's, as the values file has them.
	Params map[string]any
	// Quota is the hard quota of the tenant in whose namespace the canaries go.
	Quota map[string]string
	// Namespace is where they go, and Kinds has a blank object of each kind in the rule's match.kinds.
	Namespace string
	Kinds     []map[string]any
	// Object is the stored object, for a Set that is FromStored.
	Object *unstructured.Unstructured
}

// Load reads the canaries in a policy's folder; dir names that folder in errors. A policy without any gives nil.
func Load(folder fs.FS, dir string) (*Set, error) {
	data, err := fs.ReadFile(folder, fileName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	file, err := yamlfile.Parse(path.Join(dir, fileName), data)
	if err != nil {
		return nil, err
	}
	var source struct {
		FromStored bool       `yaml:"fromStored"`
		Refuse     *yaml.Node `yaml:"refuse"`
		Admit      *yaml.Node `yaml:"admit"`
		Edges      *yaml.Node `yaml:"edges"`
	}
	if err := yamlfile.Decode(file, file.Root, &source); err != nil {
		return nil, err
	}
	env, err := environment(source.FromStored)
	if err != nil {
		return nil, err
	}
	var problems diag.List
	set := &Set{
		FromStored: source.FromStored,
		refuse:     compile(env, file, "refuse", source.Refuse, &problems),
		admit:      compile(env, file, "admit", source.Admit, &problems),
	}
	if source.Edges != nil {
		set.edges = compile(env, file, "edges", source.Edges, &problems)
	}
	return set, problems.Err()
}

func compile(env *cel.Env, file *yamlfile.File, key string, node *yaml.Node, problems *diag.List) expression {
	if node == nil || node.Kind != yaml.ScalarNode || yamlfile.IsNull(node) {
		problems.Add(file.Pos(cmp.Or(node, file.Root)), key+" must be a CEL expression that gives a list of objects", "write it as a block, after `|-`")
		return expression{}
	}
	ast, issues := env.Compile(node.Value)
	if issues.Err() != nil {
		text := common.NewTextSource(node.Value)
		for _, e := range issues.Errors() {
			offset, _ := text.LocationOffset(e.Location)
			problems.Add(file.PosIn(node, max(0, int(offset))), e.Message, "")
		}
		return expression{}
	}
	program, err := env.Program(ast, cel.CostLimit(1_000_000))
	if err != nil {
		problems.Add(file.Pos(node), err.Error(), "")
	}
	return expression{program, file.Pos(node)}
}

// Refuse gives objects that the rule may refuse. Which of them it must is for an engine to say.
func (s *Set) Refuse(in Input) ([]*unstructured.Unstructured, error) { return s.refuse.objects(in) }

// Admit gives objects that the rule may admit.
func (s *Set) Admit(in Input) ([]*unstructured.Unstructured, error) { return s.admit.objects(in) }

// Edges gives objects at the very edge of what the parameters allow, on which a change to them shows.
func (s *Set) Edges(in Input) ([]*unstructured.Unstructured, error) {
	if s.edges.program == nil {
		return nil, nil
	}
	return s.edges.objects(in)
}

func (e expression) objects(in Input) ([]*unstructured.Unstructured, error) {
	variables := map[string]any{"params": in.Params, "quota": in.Quota, "inNamespace": in.Namespace, "kinds": in.Kinds}
	if in.Object != nil {
		variables["object"] = in.Object.Object
	}
	value, _, err := e.program.Eval(variables)
	if err != nil {
		return nil, diag.Error{Pos: e.pos, Problem: err.Error()}
	}
	list, ok := plain(value).([]any)
	objects := make([]*unstructured.Unstructured, len(list))
	for i, item := range list {
		fields, _ := item.(map[string]any)
		objects[i] = &unstructured.Unstructured{Object: fields}
		ok = ok && objects[i].GetKind() != "" && objects[i].GetAPIVersion() != ""
	}
	if !ok {
		return nil, diag.Error{Pos: e.pos, Problem: "the result is not a list of objects, each with an apiVersion and a kind"}
	}
	return objects, nil
}

// plain copies a CEL value into the types of an unstructured object. CEL's own conversion would make integers floats.
func plain(value ref.Val) any {
	switch v := value.(type) {
	case traits.Mapper:
		fields := map[string]any{}
		for keys := v.Iterator(); keys.HasNext() == types.True; {
			key := keys.Next()
			fields[fmt.Sprint(key.Value())] = plain(v.Get(key))
		}
		return fields
	case traits.Lister:
		list := []any{}
		for items := v.Iterator(); items.HasNext() == types.True; {
			list = append(list, plain(items.Next()))
		}
		return list
	case types.Null:
		return nil
	case types.Bool, types.Int, types.Double, types.String:
		return v.Value()
	default:
		return fmt.Sprint(v.Value())
	}
}
