package manifest

import (
	"bytes"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/diag"
)

// Tree says how to read folders that hold more than manifests. With a nil Tree every file is read as it stands.
type Tree struct {
	// Excludes is asked of each entry below a folder that was named, with its path from there.
	Excludes func(relative string, isDir bool) bool
	// Skips is asked of each file, and reports whether to leave it unread.
	Skips func(path string) bool
}

// Built is manifests that a tool has made from files, or the reason why there are none.
type Built struct {
	Text []byte
	// File is the one that is mostly responsible for Text.
	File string
	// Kustomization is the file of the one that was built, if any.
	Kustomization string
	Place         Placer

	Problems, NotJudged diag.List
}

// Placer turns a place in built text into one in the files behind it. It also gets the object and the path that the place
// is that of, if there are any.
type Placer func(at diag.Pos, object *unstructured.Unstructured, path []string) diag.Pos

// Output reads built manifests. Given some kinds, it reads only the documents that mention one, as Preview does.
func Output(built []Built, kinds ...string) Source {
	return func(yield func(Batch) bool) {
		w := &fileWalker{yield: yield}
		if kinds != nil {
			w.keep = mentioning(kinds)
		}
		for _, b := range built {
			if b.Problems != nil || b.NotJudged != nil {
				w.add(&chunk{remarks: &Item{Problems: b.Problems, NotJudged: b.NotJudged}})
			}
			w.split(bytes.NewReader(b.Text), origin{file: b.File, placer: b.Place, kustomization: b.Kustomization})
		}
		w.flush()
	}
}

// placed has all that comes of a chunk name the files behind it.
func (c *chunk) placed(items []Item) []Item {
	if c.placer == nil {
		return items
	}
	for _, item := range items {
		for _, list := range []diag.List{item.Problems, item.Notes} {
			for i := range list {
				list[i].Pos = c.placer(list[i].Pos, nil, nil)
			}
		}
		if d := item.Document; d != nil {
			d.Kustomization, d.Pos = c.kustomization, c.placer(d.Pos, d.Object, nil)
		}
	}
	return items
}

// noteSource reads the comment with which `helm template` starts each document. Lines then count from there. A stored
// file keeps its own name, since that is the one to change.
func (c *chunk) noteSource() {
	if !c.piped {
		return
	}
	if above, rest, found := bytes.Cut(c.text[:c.start()], []byte("# Source: ")); found {
		template, _, _ := strings.Cut(string(rest), "\n")
		before := c.posAt(len(above)).Line
		c.placer = func(at diag.Pos, _ *unstructured.Unstructured, _ []string) diag.Pos {
			return diag.Pos{File: strings.TrimSpace(template), Line: max(at.Line-before, 1), Col: at.Col}
		}
	}
}

var (
	manifestKey    = regexp.MustCompile(`(?m)^(kind|apiVersion)\s*:|^[ \t]{0,3}(- )?apiVersion\s*:|["{] ?apiVersion"?\s*:`)
	templateAction = regexp.MustCompile(`(?m)^[ \t-]*([\w./-]+:[ \t]+)?\{[{%]`)
)

// unparsed decides what a chunk is that does not parse: a broken manifest, a template of one, or another tool's data.
func (c *chunk) unparsed(remarks Item) Item {
	switch {
	case !c.amongData:
		return remarks
	case !manifestKey.Match(c.text):
		return Item{Data: c.file}
	case !c.json && templateAction.Match(c.text):
		return Item{NotJudged: diag.List{{Pos: c.pos(1, 0), Problem: "this is a template that is in no chart", Fix: "render it, and check the result"}}}
	default:
		return remarks
	}
}

func mentionsObject(text []byte) bool {
	return bytes.Contains(text, []byte("apiVersion")) || bytes.Contains(text, []byte("\nkind:"))
}
