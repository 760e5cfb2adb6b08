package manifest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/diag"
)

type kind struct{ apiVersion, name string }

func kindOf(fields map[string]any) kind {
	apiVersion, _ := fields["apiVersion"].(string)
	name, _ := fields["kind"].(string)
	return kind{apiVersion, name}
}

// item is what a list of this kind holds. Of a plain List that is unknown.
func (k kind) item() kind {
	if name := strings.TrimSuffix(k.name, "List"); name != "" {
		return kind{k.apiVersion, name}
	}
	return kind{}
}

// firstMapping is for the splitter's look ahead. Whatever is wrong with the chunk is reported when it is parsed again.
func (c *chunk) firstMapping() map[string]any {
	values, _ := c.parse()
	if len(values) == 0 {
		return nil
	}
	data := values[0].data
	if items, isList := data.([]any); isList && len(items) > 0 {
		data = items[0]
	}
	fields, _ := data.(map[string]any)
	return fields
}

func (c *chunk) listKind() (item kind, known bool) {
	k := kindOf(c.firstMapping())
	return k.item(), k.name != "" && k.apiVersion != ""
}

func (c *chunk) namesItsKind() bool { return kindOf(c.firstMapping()).name != "" }

// items parses the chunk and yields what it holds. It reports whether more is wanted.
func (c *chunk) items(yield func(Item) bool) bool {
	if yield = c.placing(yield); c.remarks != nil {
		return yield(*c.remarks)
	}
	values, remarks := c.parse()
	if remarks.Problems != nil {
		return yield(c.unparsed(remarks))
	}
	if remarks.Notes != nil && !yield(remarks) {
		return false
	}
	for i, v := range values {
		d := &Document{Pos: v.pos, chunk: c, root: i}
		items, isList := v.data.([]any)
		switch {
		case v.data == nil:
		case c.role == wholeDocument && !isList, c.role == jsonItem:
			if !d.read(v.data, c.itemKind, yield) {
				return false
			}
		case c.role == yamlItem && len(items) == 1:
			// Its position is known without a tree.
			d.path = []string{"0"}
			if !d.read(items[0], c.itemKind, yield) {
				return false
			}
		case c.role == yamlItem && !isList:
			return yield(problem(v.pos, "items must be a list", ""))
		case c.role == wholeDocument && !slices.ContainsFunc(items, meantAsObject):
			if !yield(d.notAnObject()) {
				return false
			}
		case !d.readItems(items, nil, c.itemKind, yield):
			return false
		}
	}
	return true
}

// read yields the document with data as its object, or the items in it, or what is wrong with it.
func (d *Document) read(data any, implied kind, yield func(Item) bool) bool {
	fields, isMapping := data.(map[string]any)
	k := kindOf(fields)
	if isMapping && k == (kind{}) && implied != (kind{}) {
		k = implied
		fields["apiVersion"], fields["kind"] = k.apiVersion, k.name
	}
	if !meantAsObject(data) {
		return yield(d.notAnObject())
	}
	if problems := d.checkHead(fields, k); problems != nil {
		return yield(Item{Problems: problems})
	}

	items, hasItems := fields["items"].([]any)
	_, mentionsItems := fields["items"]
	switch isList := strings.HasSuffix(k.name, "List"); {
	case hasItems && !isList:
		return yield(problem(d.Locate("items"), fmt.Sprintf("kubectl reads a %s that has items as a list", k.name), "remove items, or write kind: List"))
	case isList && !hasItems && fields["items"] != nil:
		return yield(problem(d.Locate("items"), "items must be a list", ""))
	case isList && (mentionsItems || k.name == "List"):
		if token, _, _ := unstructured.NestedString(fields, "metadata", "continue"); token != "" {
			note := diag.Error{Pos: d.Pos, Problem: "this " + k.name + " is one page of a longer list", Fix: "list with kubectl get, which joins the pages"}
			if !yield(Item{Cut: k.name, Notes: diag.List{note}}) {
				return false
			}
		}
		return d.readItems(items, []string{"items"}, k.item(), yield)
	}
	d.Object = &unstructured.Unstructured{Object: fields}
	return yield(Item{Document: d})
}

func (d *Document) readItems(items []any, path []string, implied kind, yield func(Item) bool) bool {
	for i, data := range items {
		item := &Document{Pos: d.Pos, chunk: d.chunk, root: d.root, path: slices.Concat(d.path, path, []string{strconv.Itoa(i)})}
		item.Pos = item.Locate()
		if !item.read(data, implied, yield) {
			return false
		}
	}
	return true
}

// meantAsObject tells an object, however faulty, from a chart's values, a Chart.yaml or a package.json.
func meantAsObject(data any) bool {
	fields, _ := data.(map[string]any)
	has := func(name string) bool { return fields[name] != nil || spelling(fields, name) != "" }
	if has("apiVersion") {
		return has("kind") || has("metadata") || has("spec") || has("items")
	}
	return has("metadata") && (has("kind") || has("spec")) || has("kind") && (has("spec") || has("items"))
}

// spelling returns a key that differs from name only in case.
func spelling(fields map[string]any, name string) string {
	found := ""
	for key := range fields {
		if key != name && strings.EqualFold(key, name) {
			found = max(found, key)
		}
	}
	return found
}

func (d *Document) notAnObject() Item {
	if c := d.chunk; c.amongData && !c.inList && (c.role != wholeDocument || d.path == nil) {
		return Item{Data: c.file}
	}
	if d.chunk.inFolder && d.chunk.role == wholeDocument && d.path == nil {
		return Item{Notes: diag.List{{Pos: d.Pos, Problem: "not a Kubernetes object, so it is passed over"}}}
	}
	return problem(d.Pos, "not a Kubernetes object", "an object is a mapping with apiVersion and kind")
}

func (d *Document) checkHead(fields map[string]any, k kind) diag.List {
	var problems diag.List
	for _, field := range [...]struct{ name, value string }{{"apiVersion", k.apiVersion}, {"kind", k.name}} {
		if field.value != "" {
			continue
		}
		if written := spelling(fields, field.name); written != "" {
			problems.Add(d.Locate(written), written+" is not a field: names are case-sensitive", fmt.Sprintf("write %q", field.name))
		} else if fields[field.name] != nil && fields[field.name] != "" {
			problems.Add(d.Locate(field.name), field.name+" must be a string", "")
		} else {
			problems.Add(d.Pos, "the object has no "+field.name, "")
		}
	}
	if _, err := schema.ParseGroupVersion(k.apiVersion); err != nil {
		problems.Add(d.Locate("apiVersion"), fmt.Sprintf("apiVersion %.60q is not GROUP/VERSION", k.apiVersion), "")
	}
	if strings.HasSuffix(k.name, "List") {
		if written := spelling(fields, "items"); written != "" {
			problems.Add(d.Locate(written), written+" is not a field: names are case-sensitive", `write "items"`)
		}
	}
	return problems
}
