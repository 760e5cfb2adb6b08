package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// splitter cuts one file into chunks.
type splitter struct {
	in     *bufio.Reader
	origin origin
	add    func(*chunk) bool
	done   bool
	// seemsData says that nothing of an object has been seen in a file that need have none.
	seemsData bool

	line, column int // how many lie before the next byte; column only counts in JSON
	scratch      []byte
}

func (w *fileWalker) split(r io.Reader, from origin) {
	// bufio hands out an error once, and a Peek may be the one that gets it.
	sticky := &stickyReader{r: r}
	w.buffer.Reset(yamlfile.Text(sticky))
	s := splitter{in: w.buffer, origin: from, add: w.add, done: w.stopped}
	if from.amongData {
		head, _ := s.in.Peek(readBytes) // a shorter file is no fault
		s.seemsData = !mentionsObject(head)
	}
	for !s.done {
		if s.atJSON() {
			s.json()
		} else {
			s.yaml()
		}
	}
	if sticky.err != nil && !errors.Is(sticky.err, io.EOF) {
		w.fail(from.file, sticky.err)
	}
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

// start begins a chunk at the next byte.
func (s *splitter) start(r role) *chunk {
	return &chunk{origin: s.origin, role: r, line: s.line, column: s.column}
}

func (s *splitter) emit(c *chunk) {
	if s.seemsData = s.seemsData && !mentionsObject(c.text); !s.add(c) {
		s.done = true
	}
}

// giveUp ends the file where no later document can be told apart, or where reading on might never end.
func (s *splitter) giveUp(line int, problem, fix string) {
	if s.seemsData {
		s.emit(&chunk{remarks: &Item{Data: s.origin.file}})
		s.done = true
		return
	}
	s.emit(failure(diag.Error{
		Pos: diag.Pos{File: s.origin.file, Line: line + 1}, Problem: problem + ", so the rest of the file is not read", Fix: fix,
	}))
	s.done = true
}

func (s *splitter) tooLarge(c *chunk) {
	s.giveUp(c.line, fmt.Sprintf("the document is larger than %d MiB", MaxBytes>>20), "separate objects with ---")
}

// list hands on the items of a list that is being read one item at a time.
type list struct {
	*splitter
	itemKind  kind
	streaming bool
	ofObjects bool // and not some other tool's list
	// The items of a typed list may leave their kind to the list's, and that can come after them.
	held      []*chunk
	heldBytes int
}

// openList takes the list's fields that come before its items.
func (s *splitter) openList(head *chunk) *list {
	l := &list{splitter: s}
	l.itemKind, l.streaming = head.listKind()
	l.ofObjects = l.streaming
	return l
}

func (l *list) item(c *chunk) {
	if !l.streaming && l.held == nil {
		l.streaming = c.namesItsKind()
	}
	if l.streaming {
		c.itemKind, c.inList = l.itemKind, l.ofObjects
		l.emit(c)
		return
	}
	l.held = append(l.held, c)
	if l.heldBytes += len(c.text); l.heldBytes > MaxBytes {
		l.giveUp(l.held[0].line, fmt.Sprintf("more than %d MiB of items have no kind", MaxBytes>>20), "put the list's kind before its items")
	}
}

// close takes the list with its items left out.
func (l *list) close(envelope *chunk) {
	if l.held != nil {
		l.itemKind, l.ofObjects = envelope.listKind()
		l.streaming = true
		for _, c := range l.held {
			l.item(c)
		}
	}
	l.emit(envelope)
}

func byteOrderMark() []byte { return []byte("\xef\xbb\xbf") }

// skipByteOrderMark drops the mark that `cat a.yaml b.yaml` leaves at the start of a document.
func (s *splitter) skipByteOrderMark() {
	if head, _ := s.in.Peek(3); bytes.Equal(head, byteOrderMark()) {
		_, _ = s.in.Discard(3) // cannot fail: the bytes are buffered
	}
}
