// Package manifest reads Kubernetes objects from files as people have them, with the meaning that kubectl gives them and
// with their positions.
//
// One goroutine cuts the input into documents. They are parsed on all cores and come out in the input's order. Memory
// therefore follows the largest document, not the input. A List is one document.
package manifest

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

const (
	// MaxBytes is the largest document. Only a List comes near it: the API server takes 3 MiB for one object.
	MaxBytes = 64 << 20
	// MaxSeparators bounds a document's values before it is parsed, since each takes a hundred times its text in memory.
	// A List of MaxBytes from kubectl has less than half of it.
	MaxSeparators = 10_000_000
	// MaxExpandedBytes is how much text one document may hold once its aliases are written out.
	MaxExpandedBytes = 2 * MaxBytes
)

// Document is one object. It has an apiVersion and a kind.
type Document struct {
	Object *unstructured.Unstructured
	// Pos is where the object starts. An object that comes from a cluster has none.
	Pos diag.Pos
	// Resource is what a cluster listed the object as.
	Resource schema.GroupResource

	// Kustomization is the file of the one that built the object.
	Kustomization string

	chunk *chunk
	root  int      // which of the chunk's YAML documents
	path  []string // from that root to the object
}

// Locate returns the position of a field's key, or of its nearest parent that is written down. List indexes are decimal.
func (d *Document) Locate(path ...string) diag.Pos {
	at, found := d.inText(path...)
	if found && d.chunk.placer != nil {
		return d.chunk.placer(at, d.Object, path)
	}
	return at
}

// inText is Locate in the text that was parsed, which a tool may have built. Without a tree it gives the object's start.
func (d *Document) inText(path ...string) (diag.Pos, bool) {
	field, _ := d.find(path)
	if field.Key == nil {
		return d.Pos, false
	}
	return diag.Pos{File: d.chunk.file, Line: field.Key.Line, Col: field.Key.Column}, true
}

// fault is a problem with what was meant as an object.
func (d *Document) fault(key, text, fix string) Item {
	at, _ := d.inText(key)
	return problem(at, text, fix)
}

// Error is a problem with a field, or with a nil path the whole object. An object from a cluster is named instead of placed.
func (d *Document) Error(path []string, problem, fix string) diag.Error {
	e := diag.Error{Pos: d.Pos, Problem: problem, Fix: fix}
	if d.chunk == nil {
		e.Problem = fmt.Sprintf("%s %s: %s", d.Object.GetKind(), strings.TrimPrefix(d.Object.GetNamespace()+"/"+d.Object.GetName(), "/"), problem)
	} else if path != nil {
		e.Pos = d.Locate(path...)
	}
	return e
}

// Node returns a field's value as it is written, with the file's line numbers, or nil.
func (d *Document) Node(path ...string) *yaml.Node {
	if field, found := d.find(path); found {
		return field.Value
	}
	return nil
}

func (d *Document) find(path []string) (yamlfile.Field, bool) {
	if d.chunk == nil {
		return yamlfile.Field{}, false
	}
	tree := d.chunk.tree()
	if d.root >= len(tree.roots) {
		return yamlfile.Field{}, false
	}
	return yamlfile.Find(tree.roots[d.root], slices.Concat(d.path, path)...)
}

// Item is the next thing in the input: an object, or something to say about it.
type Item struct {
	Document *Document
	// Problems say why a part of the input could not be read.
	Problems diag.List
	// Notes tell of what was passed over on purpose.
	Notes diag.List
	// NotJudged names what cannot be built from the files at hand.
	NotJudged diag.List
	// Data names a file in a Tree that holds something other than Kubernetes objects.
	Data string
	// Cut is the kind of a list that holds only one page of its items. It comes with a note.
	Cut string
	// Progress tells how far a slow source has come.
	Progress string
}

// ReadAll reads files, folders and "-" whole. It returns the objects that it could read, and a diag.List of the rest.
func ReadAll(ctx context.Context, paths []string, stdin io.Reader) ([]*Document, error) {
	var documents []*Document
	var problems diag.List
	err := Each(ctx, Files(paths, stdin), func(item Item) error {
		if problems = append(problems, item.Problems...); item.Document != nil {
			documents = append(documents, item.Document)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return documents, problems.Err()
}
