package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// splitter cuts one file into chunks with the readers that kubectl uses, and counts the lines that they pass.
type splitter struct {
	origin
	add func(*chunk) bool
	// in ends where a document grows too large. Each chunk renews it.
	in io.LimitedReader
	// seemsData says that nothing of an object has been seen in a file that need have none.
	seemsData bool

	line, column, size int // how many lines, characters of the last, and bytes have been passed
}

// split reads JSON values for as long as there are any, and the rest as YAML.
func (w *fileWalker) split(r io.Reader, from origin) {
	// bufio hands out an error once, and a Peek may be the one that gets it.
	in := bufio.NewReaderSize(&stickyReader{r: yamlfile.Text(r)}, readBytes)
	head, _ := in.Peek(readBytes)
	s := splitter{origin: from, add: w.add, in: io.LimitedReader{R: in, N: MaxBytes + readBytes}, seemsData: from.amongData && !mentionsObject(head)}
	var unread bytes.Buffer
	if start := bytes.TrimSpace(head); (bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("["))) && !s.json(&unread) {
		return
	}
	if err := s.yaml(io.MultiReader(&unread, &s.in)); err != nil {
		w.fail(from.file, err)
	}
}

// json leaves in unread what it has taken from the input but is no JSON, and reports whether more is wanted.
func (s *splitter) json(unread *bytes.Buffer) bool {
	for decoder := json.NewDecoder(io.TeeReader(&s.in, unread)); ; {
		var value json.RawMessage
		if before := decoder.InputOffset(); decoder.Decode(&value) == nil {
			s.pass(unread.Next(int(decoder.InputOffset()-before) - len(value)))
			unread.Next(len(value))
		} else {
			return true
		}
		if !s.emit(&chunk{text: value, json: true}) {
			return false
		}
	}
}

func (s *splitter) yaml(in io.Reader) error {
	for documents := utilyaml.NewYAMLReader(bufio.NewReader(in)); ; s.pass([]byte("---\n")) {
		text, err := documents.Read()
		switch {
		case s.in.N == 0:
			s.giveUp(fmt.Sprintf("the document is larger than %d MiB", MaxBytes>>20), "separate objects with ---, or check a cluster's objects with --cluster")
		case errors.As(err, new(utilyaml.YAMLSyntaxError)):
			s.giveUp("the --- after this document has more than a comment on its line", "give --- a line of its own, as kubectl requires")
		case errors.Is(err, io.EOF):
		case err != nil:
			return err
		default:
			// The reader keeps a separator that follows no text.
			if first, rest, _ := bytes.Cut(text, []byte("\n")); bytes.HasPrefix(first, []byte("---")) {
				s.pass(text[:len(first)+1])
				text = rest
			}
			if s.emit(&chunk{text: text}) {
				continue
			}
		}
		return nil
	}
}

// emit hands on the text that comes next, and reports whether more is wanted.
func (s *splitter) emit(c *chunk) bool {
	c.origin, c.line, c.column = s.origin, s.line, s.column
	c.noteSource()
	s.pass(c.text)
	s.in.N, s.seemsData = MaxBytes+readBytes, s.seemsData && !mentionsObject(c.text)
	return s.add(c) && (!s.previewed || s.size < PreviewBytes)
}

func (s *splitter) pass(text []byte) {
	s.size += len(text)
	s.line, s.column = advance(s.line, s.column, text)
}

// advance moves a count of lines, and of the characters in the last, past a text. Lines may end in LF, CRLF or CR.
func advance(line, column int, text []byte) (int, int) {
	if last := bytes.LastIndexAny(text, "\r\n"); last >= 0 {
		line += bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
		column, text = 0, text[last+1:]
	}
	return line, column + utf8.RuneCount(text)
}

// giveUp ends the file where no later document can be told apart, or where reading on might never end.
func (s *splitter) giveUp(problem, fix string) {
	if s.seemsData {
		s.add(&chunk{remarks: &Item{Data: s.file}})
		return
	}
	s.add(failure(diag.Error{Pos: diag.Pos{File: s.file, Line: s.line + 1}, Problem: problem + ", so the rest of the file is not read", Fix: fix}))
}

type stickyReader struct {
	r   io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}
