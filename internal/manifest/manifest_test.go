package manifest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// summary has one line for each thing that a source yields.
func summary(t testing.TB, source Source) []string {
	var lines []string
	require.NoError(t, Each(t.Context(), source, func(item Item) error {
		if d := item.Document; d != nil {
			lines = append(lines, fmt.Sprintf("%d %s/%s", d.Pos.Line, d.Object.GetKind(), d.Object.GetName()))
		}
		for _, problem := range item.Problems {
			lines = append(lines, "error "+strings.TrimPrefix(problem.Error(), Stdin+":"))
		}
		for _, note := range item.Notes {
			lines = append(lines, "note "+strings.TrimPrefix(note.Error(), Stdin+":"))
		}
		return nil
	}))
	return lines
}

func text(input string) Source { return Files([]string{"-"}, strings.NewReader(input)) }

func podYAML(name string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + "}\n"
}

func podJSON(name string) string {
	return `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"` + name + `"}}`
}

func TestForms(t *testing.T) {
	a, b := podYAML("a"), podYAML("b")
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		encoded, err := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(a+"---\n"+b, "\n", "\r\n"))
		require.NoError(t, err)
		return encoded
	}
	both := []string{"1 Pod/a", "5 Pod/b"}
	for name, c := range map[string]struct {
		input string
		want  []string
	}{
		"nothing":              {"", nil},
		"only comments":        {"# a\n---\n\n--- # b\n---\nnull\n", nil},
		"two documents":        {a + "---\n" + b, both},
		"no final newline":     {strings.TrimSpace(a + "---\n" + b), both},
		"helm template":        {"---\n# Source: a.yaml\n" + a + "---\n# Source: none.yaml\n\n---\n# Source: b.yaml\n" + b, []string{"3 Pod/a", "11 Pod/b"}},
		"CRLF":                 {strings.ReplaceAll(a+"---\n"+b, "\n", "\r\n"), both},
		"CR":                   {strings.ReplaceAll(a+"---\n"+b, "\n", "\r"), both},
		"CR after a comment":   {strings.ReplaceAll("# c\n"+a, "\n", "\r"), []string{"2 Pod/a"}},
		"marks":                {"\ufeff" + a + "---\n\ufeff" + b, both},
		"mark after first ---": {"---\n\ufeff" + a, []string{"2 Pod/a"}},
		"UTF-16LE":             {utf16(unicode.LittleEndian, unicode.UseBOM), both},
		"UTF-16BE, no mark":    {utf16(unicode.BigEndian, unicode.IgnoreBOM), both},
		"directive and end":    {"%YAML 1.2\n---\n" + a + "...\n---\n" + b, []string{"3 Pod/a", "8 Pod/b"}},
		"dashes in a scalar":   {a + "data:\n  x: |\n    ---\n    y\n", []string{"1 Pod/a"}},
		"JSON lines":           {podJSON("a") + "\n" + podJSON("b") + "\n", []string{"1 Pod/a", "2 Pod/b"}},
		"JSON back to back":    {podJSON("a") + podJSON(`}\"b`), []string{"1 Pod/a", `1 Pod/}"b`}},
		"JSON among YAML":      {podJSON("a") + "\n---\n" + b + "---\n# c\n" + podJSON("c"), []string{"1 Pod/a", "3 Pod/b", "8 Pod/c"}},
		"JSON array":           {"[\n" + podJSON("a") + ",\n" + podJSON("b") + "]", []string{"2 Pod/a", "3 Pod/b"}},
		"JSON trailing comma":  {`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a",},}`, []string{"1 Pod/a"}},
		"JSON List":            {"{\"apiVersion\":\"v1\",\"items\": [\n" + podJSON("a") + ",\n" + podJSON("b") + `],"kind":"List"}`, []string{"2 Pod/a", "3 Pod/b"}},
		"JSON typed list":      {`{"kind":"PodList","apiVersion":"v1","items":[{"metadata":{"name":"a"}}]}`, []string{"1 Pod/a"}},
		"JSON kind last":       {`{"apiVersion":"v1","items":[{"metadata":{"name":"a"}}],"kind":"PodList"}`, []string{"1 Pod/a"}},
		"empty lists":          {`{"apiVersion":"v1","items":[],"kind":"List"}` + "\n---\napiVersion: v1\nkind: PodList\nitems:\n", nil},
		"typed list":           {"apiVersion: v1\nitems:\n- metadata: {name: a}\n- metadata: {name: b}\nkind: PodList\n", []string{"3 Pod/a", "4 Pod/b"}},
		"list in a list":       {"apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: PodList\n  items:\n  - metadata: {name: a}\n", []string{"7 Pod/a"}},
		"kind ends in List":    {"apiVersion: example.com/v1\nkind: AllowList\nmetadata: {name: a}\n", []string{"1 AllowList/a"}},
		"one page": {"apiVersion: v1\nkind: PodList\nmetadata: {continue: abc}\nitems: []\n",
			[]string{"note 1:1: this PodList is one page of a longer list; list with kubectl get, which joins the pages"}},

		"broken document": {a + "---\nkind: [\n---\n" + b,
			[]string{"1 Pod/a", "error 5: invalid YAML: did not find expected node content", "7 Pod/b"}},
		"broken JSON line": {podJSON("a") + "\n" + `{"kind": "Po` + "\n" + podJSON("b"),
			[]string{"1 Pod/a", `error 2:13: invalid JSON: invalid character '\n' in string literal`}},
		"cut JSON list":   {`{"apiVersion":"v1","kind":"List","items":[` + podJSON("a"), []string{"error 1:99: invalid JSON: unexpected end of JSON input"}},
		"comment in JSON": {"{\n// a\n" + `"kind": "Pod"}`, []string{"error 2:1: invalid JSON: invalid character '/' looking for beginning of object key string"}},
		"fence":           {"```yaml\n" + a + "```\n", []string{"error 1: invalid YAML: found character that cannot start any token; remove the Markdown fence"}},
		"text after ---": {a + "---\n" + b + "--- {kind: Pod}\n", []string{"1 Pod/a",
			"error 5: the --- after this document has more than a comment on its line, so the rest of the file is not read; give --- a line of its own, as kubectl requires"}},
		"mark before ---": {a + "\ufeff---\n" + b, []string{"error 4: invalid YAML: could not find expected ':'; remove the byte order mark that joining two files has left"}},
		// kubectl would apply the first object of these three, and drop the second.
		"object after ...":  {a + "...\n" + b, []string{"error 4: invalid YAML: did not find expected <document start>"}},
		"object after flow": {"{apiVersion: v1, kind: Pod}\n" + b, []string{"error 1: invalid YAML: did not find expected <document start>"}},
		"less indented":     {"  apiVersion: v1\n  kind: Pod\n" + b, []string{"error 2: invalid YAML: did not find expected <document start>"}},
		"duplicate": {a + "---\n" + b + "spec:\n  x: 1\n  x: 2\n",
			[]string{"1 Pod/a", `error 10:3: duplicate key "x", first at line 9; keep one of them`}},
		"duplicate in JSON": {"\n" + `{"apiVersion":"v1","kind":"Pod",` + "\n" + `"kind":"Job"}`,
			[]string{`error 3:1: duplicate key "kind", first at line 2; keep one of them`}},
		"duplicate by spelling": {a + "spec: {yes: 1, 'true': 2}\n", []string{"error 1:1: a key is written both with and without quotes"}},
		"harmless duplicate": {a + "spec:\n  x: a\n  x: \"a\"\n",
			[]string{`note 6:3: duplicate key "x", with the same value; keep one of them`, "1 Pod/a"}},
		"mis-cased kind":  {"apiVersion: v1\nKind: Pod\n", []string{`error 2:1: Kind is not a field: names are case-sensitive; write "kind"`}},
		"mis-cased items": {"apiVersion: v1\nkind: List\nItems: []\n", []string{`error 3:1: Items is not a field: names are case-sensitive; write "items"`}},
		"no apiVersion":   {"kind: Pod\nspec: {}\n", []string{"error 1:1: the object has no apiVersion"}},
		"not an object":   {"hello\n", []string{"error 1:1: not a Kubernetes object; an object is a mapping with apiVersion and kind"}},
		"items on a Pod":  {a + "items: []\n", []string{"error 4:1: kubectl reads a Pod that has items as a list; remove items, or write kind: List"}},
		"tab":             {a + "spec:\n\tx: 1\n", []string{"error 5: invalid YAML: found character that cannot start any token; indent with spaces, not tabs"}},
		"Latin-1":         {a + "# caf\xe9\n", []string{"error 4:6: the text is not UTF-8; save the file as UTF-8"}},
		"infinity":        {a + "spec: .inf\n", []string{"error 1:1: +Inf is a number that JSON cannot hold"}},
		"template":        {a + "spec: {{ .Values.x }}\n", []string{"error 4:8: a key must be plain text; quote it, or render the file first if it is a template"}},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, summary(t, text(c.input)))
			assert.Equal(t, c.want, summary(t, Files([]string{"-"}, iotest.OneByteReader(strings.NewReader(c.input)))), "read a byte at a time")
		})
	}
}

func TestLargeListsKeepTheirLines(t *testing.T) {
	const n = 9000
	for name, c := range map[string]struct{ head, item, tail string }{
		"kubectl get": {"apiVersion: v1\nitems:\n", "- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: p%d\n", "kind: List\n"},
		"indented":    {"{apiVersion: v1, kind: List}\n---\napiVersion: v1\nkind: PodList\nitems: # all\n", "  - spec:\n      x:\n      - 1\n\n    metadata: {name: p%d}\n", ""},
		"kind last":   {"apiVersion: v1\nitems:\n", "- metadata: {name: p%d}\n# and the next one\n", "kind: PodList\n"},
		"anchors":     {"apiVersion: v1\nkind: PodList\nx: &spec {a: 1}\nitems:\n", "- metadata: {name: p%d}\n  spec: *spec\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			var input strings.Builder
			var want []string
			input.WriteString(c.head)
			for i := range n {
				fmt.Fprintf(&input, c.item, i)
				want = append(want, fmt.Sprintf("%d Pod/p%d", 1+strings.Count(c.head, "\n")+i*strings.Count(c.item, "\n"), i))
			}
			input.WriteString(c.tail + "---\n")
			require.Greater(t, input.Len(), 8*batchBytes)
			want = append(want, fmt.Sprintf("%d Pod/after", 1+strings.Count(input.String(), "\n")))
			require.Equal(t, want, summary(t, text(input.String()+podYAML("after"))))
		})
	}
}

// endless repeats its text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = e.text[e.at%len(e.text)]
		e.at++
	}
	return len(p), nil
}

func TestObjectsArriveBeforeTheStreamEnds(t *testing.T) {
	enough := errors.New("enough")
	for _, document := range []string{podYAML("a") + "---\n", podJSON("a") + "\n"} {
		seen := 0
		source := Files([]string{"-"}, &endless{text: document})
		require.ErrorIs(t, Each(t.Context(), source, func(item Item) error {
			require.NotNil(t, item.Document)
			if seen++; seen == 6000 {
				return enough
			}
			return nil
		}), enough)
	}
}

func TestLimits(t *testing.T) {
	bomb := podYAML("a") + "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for want, input := range map[string]io.Reader{
		"aliases expand to more than 1000000 values": strings.NewReader(bomb),
		"aliases expand to more than 128 MiB": strings.NewReader(
			podYAML("a") + "x: &x " + strings.Repeat("x", 1<<20) + "\nz: [" + strings.Repeat("*x,", 130) + "]\n"),
		"exceeded max depth":               strings.NewReader(strings.Repeat(`{"a":`, 20_000)),
		"nested more than 200 levels deep": strings.NewReader("a: &a [*a]\n"),
		"1: the document is larger than 64 MiB, so the rest of the file is not read; separate objects with ---, or check a cluster's objects with --cluster": io.MultiReader(
			strings.NewReader("kind: List\nitems:\n"), &endless{text: "- a: " + strings.Repeat("x", 999) + "\n"}),
		"the document is larger than 64 MiB": io.MultiReader(strings.NewReader(`{"items":["`), &endless{text: "x"}),
		"more than 10000000 lines, commas":   strings.NewReader("a: [" + strings.Repeat("1,", MaxSeparators) + "]"),
		"cannot be read: unplugged":          iotest.ErrReader(errors.New("unplugged")),
	} {
		lines := summary(t, Files([]string{"-"}, input))
		require.Len(t, lines, 1, want)
		assert.Contains(t, lines[0], want)
	}

	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n# "
	largest := head + strings.Repeat("x", MaxBytes-len(head)-1) + "\n"
	first, _ := (*Tree)(nil).Preview([]string{"-"}, strings.NewReader(largest), []string{"ConfigMap"})
	assert.Equal(t, []string{"1 ConfigMap/a"}, summary(t, first), "a preview finishes its last document")
}

func TestFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"m/b.yml": podYAML("b"), "m/a/x.JSON": podJSON("x"), "m/README.md": "# no", "m/.git/c.yaml": podYAML("hidden"),
		"m/values.yaml": "replicas: 1\n", "m/Chart.yaml": "apiVersion: v2\nname: chart\n", "elsewhere/e.yaml": podYAML("e"),
		"named.txt": podYAML("named"),
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}
	require.NoError(t, os.Symlink("../elsewhere", "m/link"))
	require.NoError(t, os.Symlink(".", "m/loop"))
	assert.Equal(t, []string{
		"note m/Chart.yaml:1:1: not a Kubernetes object, so it is skipped",
		"1 Pod/x", "1 Pod/b", "1 Pod/e",
		"note m/values.yaml:1:1: not a Kubernetes object, so it is skipped",
		"error missing.yaml: cannot be read: no such file or directory",
		"1 Pod/named",
	}, summary(t, Files([]string{"m", "missing.yaml", "named.txt"}, nil)))
}

func TestPreview(t *testing.T) {
	input := podYAML("LimitRanger") + "---\n" + `{"kind":"LimitRangeList","apiVersion":"v1","items":[{"metadata":{"name":"r"}}]}`
	first, all := (*Tree)(nil).Preview([]string{"-"}, strings.NewReader(input), []string{"LimitRange"})
	assert.Equal(t, []string{"5 LimitRange/r"}, summary(t, first))
	assert.Equal(t, []string{"1 Pod/LimitRanger", "5 LimitRange/r"}, summary(t, all))

	// A pipe goes on past the part that was held.
	padding := strings.Repeat("---\n#"+strings.Repeat("x", 1<<20)+"\n", PreviewBytes>>20)
	first, all = (*Tree)(nil).Preview([]string{"-"}, strings.NewReader(padding+"---\n"+podYAML("late")), []string{"Pod"})
	assert.Empty(t, summary(t, first))
	assert.Equal(t, []string{"34 Pod/late"}, summary(t, all))
}

func TestLocate(t *testing.T) {
	documents, err := ReadAll(t.Context(), []string{"-"}, strings.NewReader(`# first
---
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Pod
  spec:
    containers:
    - name: a
    - name: b
---
{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "Pod",
  "spec": {}}]}
`))
	require.NoError(t, err)
	require.Len(t, documents, 2)
	assert.Equal(t, "<stdin>:11:7", documents[0].Locate("spec", "containers", "1", "name").String())
	assert.Equal(t, "<stdin>:9:5", documents[0].Locate("spec", "containers", "2").String(), "the nearest parent")
	assert.Equal(t, "b", documents[0].Node("spec", "containers", "1", "name").Value)
	assert.Nil(t, documents[0].Node("status"))
	assert.Equal(t, "<stdin>:13:69", documents[1].Locate("kind").String())
	assert.Equal(t, "<stdin>:14:3", documents[1].Locate("spec").String())
}

func TestCancelDoesNotWaitForInput(t *testing.T) {
	blocked, writer := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := ReadAll(ctx, []string{"-"}, blocked)
	require.ErrorIs(t, err, context.Canceled)
	require.NoError(t, writer.Close())
}
