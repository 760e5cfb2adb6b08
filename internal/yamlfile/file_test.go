package yamlfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/lockstep/lockstep/internal/diag"
)

type shared struct {
	Size int `yaml:"size"`
}

type sample struct {
	shared
	Pos    diag.Pos
	Name   string            `yaml:"name"`
	On     *bool             `yaml:"enabled"`
	Items  []sample          `yaml:"items"`
	Labels map[string]string `yaml:"labels"`
	Raw    *yaml.Node        `yaml:"raw"`
}

func load(text string) (sample, error) {
	var out sample
	file, err := Parse("f.yaml", []byte(text))
	if err != nil {
		return out, err
	}
	err = Decode(file, file.Root, &out)
	return out, err
}

func TestEncodings(t *testing.T) {
	text := "name: größe\nsize: 3\n"
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
		require.NoError(t, err)
		return encoded
	}
	for name, variant := range map[string]string{
		"mark":             "\xef\xbb\xbf" + text,
		"CRLF":             strings.ReplaceAll(text, "\n", "\r\n"),
		"UTF-16LE":         utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":         utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16LE no mark": utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE no mark": utf16(unicode.BigEndian, unicode.IgnoreBOM),
		"empty documents":  "---\n# nothing\n---\n" + text + "---\n",
	} {
		got, err := load(variant)
		require.NoError(t, err, name)
		require.Equal(t, "größe", got.Name, name)
		require.Equal(t, 3, got.Size, name)
	}
}

func TestAliasesAndMerges(t *testing.T) {
	got, err := load("items:\n- &a {name: first, size: 1, raw: [x]}\n- {name: second, <<: *a}\n- *a\n")
	require.NoError(t, err)
	require.Equal(t, []string{"first", "second", "first"}, []string{got.Items[0].Name, got.Items[1].Name, got.Items[2].Name})
	require.Equal(t, 1, got.Items[1].Size)
	require.Equal(t, "f.yaml:3:3", got.Items[1].Pos.String())
	require.Equal(t, yaml.SequenceNode, got.Items[1].Raw.Kind)
}

func TestErrors(t *testing.T) {
	bomb := "l0: &l0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf("l%d: &l%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*l%d,", i-1), 10))
	}
	for text, want := range map[string]string{
		"nme: a\nsize: 1.5\n":   "f.yaml:1:1: unknown key \"nme\"; did you mean \"name\"?\nf.yaml:2:7: size must be an integer",
		"name: a\nname: b\n":    `f.yaml:2:1: duplicate key "name", first at line 1; keep one of them`,
		"name: a\n---\nsize: 1": "f.yaml:3:1: a second YAML document; merge it into the first",
		"items: {a: b}":         "f.yaml:1:8: items must be a list",
		"name: [a]":             "f.yaml:1:7: name must be text",
		"enabled: 7":            "f.yaml:1:10: enabled must be true or false",
		"- a":                   "f.yaml:1:1: the document must be a mapping",
		"<<: 3":                 "f.yaml:1:1: << takes a mapping or a list of mappings",
		"name: {{ .Name }}":     "f.yaml:1:8: a key must be plain text; quote it, or render the file first if it is a template",
		"a: b\n\tc: d":          "f.yaml:2: invalid YAML: found a tab character that violates indentation; indent line 2 with spaces, not tabs",
		"a:\u00a0b\nc: d":       "f.yaml:2: invalid YAML: mapping values are not allowed in this context; line 1 has a no-break space; replace it with a plain one",
		"```yaml\na: b":         "f.yaml:1: invalid YAML: found character that cannot start any token; remove the Markdown fence on line 1",
		"raw: &a [*a]":          "f.yaml:1:6: nested more than 200 levels deep",
		bomb:                    "f.yaml:6:38: aliases expand to more than 1000000 values",
	} {
		_, err := load(text)
		require.EqualError(t, err, want, text)
	}
}

func TestPosIn(t *testing.T) {
	for text, want := range map[string]string{
		"e: a + X":                         "1:8",
		"e: &name a + X":                   "1:14",
		"e: 'it''s'' ''X'":                 "1:15",
		`e: "\"é\" + X"`:                   "1:13",
		"e: a +\n  b + X":                  "2:7",
		"e: | # a + b\n  a +\n\n    b + X": "4:9",
		"e: >-\r\n  a +\r\n  X":            "3:3",
	} {
		file, err := Parse("f", []byte(text))
		require.NoError(t, err)
		field, found := Find(file.Root, "e")
		require.True(t, found)
		before, _, _ := strings.Cut(field.Value.Value, "X")
		require.Equal(t, "f:"+want, file.PosIn(field.Value, len([]rune(before))).String(), text)
	}
}
