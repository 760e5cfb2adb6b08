// Package yamlfile reads the YAML that people write by hand: values, policies and cases. It keeps positions, takes the
// encodings that editors produce, and refuses what a lenient reader would drop: unknown keys, repeated keys, a second
// document.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/lockstep/lockstep/internal/diag"
)

// MaxBytes is the largest file that Parse takes. Values for 5,000 tenants, each with a quota of its own, are under 2 MiB.
const MaxBytes = 16 << 20

// File is one parsed document.
type File struct {
	Name string
	// Text is the content as UTF-8.
	Text []byte
	// Root is the document's top node: an empty mapping if the file holds only comments.
	Root *yaml.Node
}

// Parse reads a file that holds one document. Empty documents around it are passed over.
func Parse(name string, data []byte) (*File, error) {
	file, documents, err := ParseAll(name, data)
	switch {
	case err != nil:
		return nil, err
	case len(documents) > 1:
		return nil, diag.Error{Pos: file.Pos(documents[1].Content[0]), Problem: "a second YAML document", Fix: "merge it into the first"}
	case len(documents) == 1:
		file.Root = documents[0].Content[0]
	default:
		file.Root = &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Line: 1, Column: 1}
	}
	return file, nil
}

// ParseAll gives the document nodes of a file, without the empty ones. The File has no Root.
func ParseAll(name string, data []byte) (*File, []*yaml.Node, error) {
	if len(data) > MaxBytes {
		return nil, nil, diag.Error{Pos: diag.Pos{File: name}, Problem: fmt.Sprintf("the file is larger than %d MiB", MaxBytes>>20)}
	}
	text, err := io.ReadAll(Text(bytes.NewReader(data)))
	if err != nil {
		return nil, nil, diag.Error{Pos: diag.Pos{File: name}, Problem: err.Error(), Fix: "save the file as UTF-8"}
	}
	// YAML reads both line ends alike, but the library adds a blank line to each comment that ends in CRLF.
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		document := &yaml.Node{}
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return &File{Name: name, Text: text}, documents, nil
		} else if err != nil {
			return nil, nil, withCause(SyntaxError(name, 0, err), text)
		}
		if IsNull(document.Content[0]) {
			continue
		}
		if err := Check(name, document.Content[0]); err != nil {
			return nil, nil, err
		}
		documents = append(documents, document)
	}
}

// Pos is where a node of this file starts.
func (f *File) Pos(node *yaml.Node) diag.Pos {
	return position(f.Name, node)
}

func position(name string, node *yaml.Node) diag.Pos {
	return diag.Pos{File: name, Line: node.Line, Col: node.Column}
}

var syntaxErrorPattern = regexp.MustCompile(`(?s)^yaml: (?:unmarshal errors:\s+)?(?:line (\d+): )?(.*)$`)

// SyntaxError gives an error of the YAML library a position. linesBefore is the number of lines in the file before
// the text that was parsed.
func SyntaxError(name string, linesBefore int, err error) diag.Error {
	match := syntaxErrorPattern.FindStringSubmatch(err.Error())
	if match == nil {
		return diag.Error{Pos: diag.Pos{File: name}, Problem: err.Error()}
	}
	// The library leaves the line out when it is the first.
	line, _ := strconv.Atoi(match[1])
	return diag.Error{Pos: diag.Pos{File: name, Line: linesBefore + max(line, 1)}, Problem: "invalid YAML: " + match[2]}
}

// withCause names what an editor does not show, on the line of a syntax error or beside it.
func withCause(problem diag.Error, text []byte) diag.Error {
	lines := bytes.Split(text, []byte("\n"))
	for number := max(problem.Pos.Line-1, 1); number <= min(problem.Pos.Line+1, len(lines)); number++ {
		switch line := bytes.TrimLeft(lines[number-1], " "); {
		case bytes.HasPrefix(line, []byte("\t")):
			problem.Fix = fmt.Sprintf("indent line %d with spaces, not tabs", number)
		case bytes.Contains(line, []byte("\u00a0")):
			problem.Fix = fmt.Sprintf("line %d has a no-break space; replace it with a plain one", number)
		case bytes.HasPrefix(line, []byte("```")):
			problem.Fix = fmt.Sprintf("remove the Markdown fence on line %d", number)
		default:
			continue
		}
		break
	}
	return problem
}
