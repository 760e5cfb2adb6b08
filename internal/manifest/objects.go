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

// items parses the chunk and returns what it holds.
func (c *chunk) items() (items []Item) {
	if c.remarks != nil {
		return []Item{*c.remarks}
	}
	start := c.start()
	if start == len(c.text) {
		return nil
	}
	values, remarks := c.parse()
	if remarks.Problems != nil {
		items = append(items, c.unparsed(remarks))
	} else if remarks.Notes != nil {
		items = append(items, remarks)
	}
	for i, data := range values {
		d := &Document{Pos: c.posAt(start), chunk: c, root: i}
		if len(values) > 1 {
			d.Pos, _ = d.inText()
		}
		if list, isList := data.([]any); isList && (len(list) == 0 || slices.ContainsFunc(list, meantAsObject)) {
			items = append(items, d.readItems(list, nil, kind{})...)
		} else if data != nil {
			items = append(items, d.read(data, kind{})...)
		}
	}
	return c.placed(items)
}

// read returns the document with data as its object, or the items in it, or what is wrong with it.
func (d *Document) read(data any, implied kind) []Item {
	fields, isMapping := data.(map[string]any)
	k := kindOf(fields)
	if isMapping && k == (kind{}) && implied != (kind{}) {
		k = implied
		fields["apiVersion"], fields["kind"] = k.apiVersion, k.name
	}
	if !meantAsObject(data) {
		return []Item{d.notAnObject()}
	}
	if faults := d.checkHead(fields, k); faults != nil {
		return faults
	}

	list, hasItems := fields["items"].([]any)
	_, mentionsItems := fields["items"]
	switch isList := strings.HasSuffix(k.name, "List"); {
	case hasItems && !isList:
		return []Item{d.fault("items", fmt.Sprintf("kubectl reads a %s that has items as a list", k.name), "remove items, or write kind: List")}
	case isList && !hasItems && fields["items"] != nil:
		return []Item{d.fault("items", "items must be a list", "")}
	case isList && (mentionsItems || k.name == "List"):
		items := d.readItems(list, []string{"items"}, k.item())
		if token, _, _ := unstructured.NestedString(fields, "metadata", "continue"); token != "" {
			note := diag.Error{Pos: d.Pos, Problem: "this " + k.name + " is one page of a longer list", Fix: "list with kubectl get, which joins the pages"}
			items = append(items, Item{Cut: k.name, Notes: diag.List{note}})
		}
		return items
	}
	d.Object = &unstructured.Unstructured{Object: fields}
	return []Item{{Document: d}}
}

func (d *Document) readItems(list []any, path []string, implied kind) (items []Item) {
	for i, data := range list {
		item := &Document{Pos: d.Pos, chunk: d.chunk, root: d.root, path: slices.Concat(d.path, path, []string{strconv.Itoa(i)})}
		item.Pos, _ = item.inText()
		items = append(items, item.read(data, implied)...)
	}
	return items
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
	switch {
	case d.path == nil && d.chunk.amongData:
		return Item{Data: d.chunk.file}
	case d.path == nil && d.chunk.inFolder:
		return Item{Notes: diag.List{{Pos: d.Pos, Problem: "not a Kubernetes object, so it is skipped"}}}
	default:
		return problem(d.Pos, "not a Kubernetes object", "an object is a mapping with apiVersion and kind")
	}
}

func (d *Document) checkHead(fields map[string]any, k kind) (faults []Item) {
	miscased := func(name string) bool {
		written := spelling(fields, name)
		if written != "" {
			faults = append(faults, d.fault(written, written+" is not a field: names are case-sensitive", fmt.Sprintf("write %q", name)))
		}
		return written != ""
	}
	for _, field := range [...]struct{ name, value string }{{"apiVersion", k.apiVersion}, {"kind", k.name}} {
		switch {
		case field.value != "" || miscased(field.name):
		case fields[field.name] != nil && fields[field.name] != "":
			faults = append(faults, d.fault(field.name, field.name+" must be a string", ""))
		default:
			faults = append(faults, problem(d.Pos, "the object has no "+field.name, ""))
		}
	}
	if _, err := schema.ParseGroupVersion(k.apiVersion); err != nil {
		faults = append(faults, d.fault("apiVersion", fmt.Sprintf("apiVersion %.60q is not GROUP/VERSION", k.apiVersion), ""))
	}
	if strings.HasSuffix(k.name, "List") {
		miscased("items")
	}
	return faults
}
