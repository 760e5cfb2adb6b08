package diff

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/command/doctor/canary"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/harness/cases"
)

// candidate is a request that may be a witness, but for its name, its namespace and its user.
type candidate struct {
	object, old *unstructured.Unstructured
	subresource string
}

// distinct drops repeats, and puts first the candidates that had none. A canary that only one side makes comes from what differs.
func distinct(candidates []candidate) []candidate {
	var once, repeated []candidate
	count := map[string]int{}
	keys := each(candidates, func(c candidate) string {
		key, _ := json.Marshal([]*unstructured.Unstructured{c.object, c.old}) // both are made of JSON's types
		count[string(key)]++
		return string(key)
	})
	for i, key := range keys {
		if count[key] == 1 {
			once = append(once, candidates[i])
		} else if count[key] > 1 {
			repeated = append(repeated, candidates[i])
		}
		delete(count, key)
	}
	return append(once, repeated...)
}

// caseRequests leaves out what no cluster can be sent, and what a controller sends. New objects come first, since they make
// the plainest witnesses.
func caseRequests(p generator.Policy) (all []candidate, err error) {
	const file = "cases.yaml"
	data, err := fs.ReadFile(p.Folder, file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Dir, err)
	}
	suite, err := cases.Parse(path.Join(p.Dir, file), data)
	if err != nil {
		return nil, err
	}
	var updates []candidate
	for _, c := range suite.Cases {
		for _, step := range c.Steps {
			r := step.Request
			if c.Variant > 0 || c.Offline != "" || step.Audit || r.Object == nil || r.Object.GetOwnerReferences() != nil || r.SubResource == "scale" {
				continue
			}
			if r.SubResource == "" {
				all = append(all, candidate{object: r.Object})
			}
			if r.OldObject != nil {
				updates = append(updates, candidate{r.Object, r.OldObject, r.SubResource})
			}
		}
	}
	return append(all, updates...), nil
}

// hatched is a rule's canaries for one place.
type hatched struct {
	// admit are those that keep the rule, and so can complete others.
	admit      []*unstructured.Unstructured
	candidates []candidate
	// violator breaks the rule, if the canaries have one that does.
	violator *unstructured.Unstructured
}

// hatch makes the rule's canaries from some params. With an error, it still gives those that it could make.
func (of half) hatch(params json.RawMessage) (h hatched, err error) {
	rule, namespace := of.rule, of.namespace
	set, err := of.policy().canaries()
	if set == nil || err != nil {
		return h, err
	}
	in := canary.Input{Namespace: exampleName(namespace.Name), Quota: flatten(namespace.Quota, inOrder), Kinds: []map[string]any{}}
	if err := kjson.Unmarshal(params, &in.Params); err != nil {
		return h, err
	}
	for _, kind := range rule.Kinds {
		if kind.PodTemplate == nil {
			in.Kinds = append(in.Kinds, blank(kindIn(rule, kind.Group, kind.Kind.Kind)).Object)
		}
	}
	if !set.FromStored {
		err := h.add(set, in, "")
		return h, err
	}
	for _, r := range rule.Resources {
		if _, subresource, _ := strings.Cut(r.Resource, "/"); slices.Contains(r.Operations, string(engine.Update)) {
			in.Object = blank(kindIn(rule, r.KindGroup, r.Kind))
			if err := h.add(set, in, subresource); err != nil {
				return h, err
			}
		}
	}
	return h, nil
}

func (h *hatched) add(set *canary.Set, in canary.Input, subresource string) error {
	edges, edgesErr := set.Edges(in)
	admit, admitErr := set.Admit(in)
	refuse, refuseErr := set.Refuse(in)
	h.admit = append(h.admit, admit...)
	objects := slices.Concat(edges, admit, refuse)
	from := func(old *unstructured.Unstructured) []candidate {
		return each(objects, func(object *unstructured.Unstructured) candidate { return candidate{object, old, subresource} })
	}
	if subresource == "" {
		h.candidates = append(h.candidates, from(nil)...)
	}
	if in.Object != nil {
		for _, old := range append([]*unstructured.Unstructured{in.Object}, edges...) {
			h.candidates = append(h.candidates, from(old)...)
		}
	}
	if len(refuse) > 0 {
		h.violator = refuse[0]
	}
	return cmp.Or(edgesErr, admitErr, refuseErr)
}

// exampleName is the name of a namespace that a place stands for.
func exampleName(name string) string { return strings.ReplaceAll(name, "*", "example") }
