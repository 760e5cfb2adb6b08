package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	yamlv2 "go.yaml.in/yaml/v2"
	kjson "sigs.k8s.io/json"

	"github.com/lockstep/lockstep/internal/diag"
)

// parse returns the chunk's values, and what there is to say about them. There is more than one value only where lines
// end in CR.
func (c *chunk) parse() ([]any, Item) {
	if !utf8.Valid(c.text) {
		valid, _, _ := strings.Cut(string([]rune(string(c.text))), string(utf8.RuneError))
		return nil, problem(c.posAt(len(valid)), "the text is not UTF-8", "save the file as UTF-8")
	}
	if len(c.text) > MaxSeparators && separators(c.text) > MaxSeparators {
		return nil, problem(c.pos(1, 0), fmt.Sprintf("the document has more than %d lines, commas and brackets", MaxSeparators), "")
	}
	var remarks Item
	values, err := c.decode(true)
	if err != nil {
		// Only the tree can place a fault, or tell a repeated key from one that overrides a merge.
		if t := c.tree(); t.problems != nil {
			return nil, Item{Problems: t.problems}
		}
		remarks.Notes = c.tree().notes
		values, err = c.decode(false)
	}
	var convert converter
	for i := range values {
		values[i] = convert.value(values[i])
	}
	if err = errors.Join(err, convert.err); err != nil {
		return nil, problem(c.posAt(c.start()), strings.TrimPrefix(err.Error(), "yaml: "), "")
	}
	return values, remarks
}

// decode uses kubectl's parsers. It does not call sigs.k8s.io/yaml, which wraps this YAML parser, because that drops in
// silence whatever follows the first value. strict refuses a key that is set twice.
func (c *chunk) decode(strict bool) (values []any, err error) {
	if c.json {
		values = []any{nil}
		repeated, err := kjson.UnmarshalStrict(c.text, &values[0], kjson.DisallowDuplicateFields)
		if strict && err == nil {
			err = errors.Join(repeated...)
		}
		return values, err
	}
	decoder := yamlv2.NewDecoder(bytes.NewReader(c.text))
	for decoder.SetStrict(strict); ; {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}

func separators(text []byte) int {
	count := 0
	for _, separator := range []string{"\n", "\r", ",", "[", "{", "- - ", "? "} {
		count += bytes.Count(text, []byte(separator))
	}
	return count - bytes.Count(text, []byte("\r\n"))
}

func problem(pos diag.Pos, text, fix string) Item {
	return Item{Problems: diag.List{{Pos: pos, Problem: text, Fix: fix}}}
}

// converter gives parsed values the types that they have on the server, which gets them as JSON: keys are text, and
// 1.0 is an integer.
type converter struct {
	bytes int // of text so far, which aliases can multiply
	err   error
}

func (c *converter) value(v any) any {
	switch typed := v.(type) {
	case map[any]any:
		fields := make(map[string]any, len(typed))
		for key, item := range typed {
			name, isText := c.value(key).(string)
			if !isText {
				name = fmt.Sprint(key)
			}
			fields[name] = c.value(item)
		}
		if len(fields) < len(typed) {
			c.err = errors.New("a key is written both with and without quotes")
		}
		return fields
	case map[string]any:
		for key, item := range typed {
			typed[key] = c.value(item)
		}
	case []any:
		for i, item := range typed {
			typed[i] = c.value(item)
		}
	case string:
		if c.bytes += len(typed); c.bytes > MaxExpandedBytes && c.err == nil {
			c.err = fmt.Errorf("aliases expand to more than %d MiB", MaxExpandedBytes>>20)
		}
	case int:
		return int64(typed)
	case uint64:
		return float64(typed)
	case float64:
		if math.IsInf(typed, 0) || math.IsNaN(typed) {
			c.err = fmt.Errorf("%v is a number that JSON cannot hold", typed)
		} else if typed == math.Trunc(typed) && math.Abs(typed) < math.MaxInt64 {
			return int64(typed)
		}
	}
	return v
}
