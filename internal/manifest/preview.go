package manifest

import (
	"bytes"
	"io"
	"os"
	"slices"
)

// PreviewBytes is how much of a pipe Preview holds in memory, and so looks at. It finishes the document that it is in.
const PreviewBytes = 16 << 20

// Preview is Files for a caller that must see the objects of a few kinds before all others. The first Source has those,
// with whatever else mentions them, and costs little because the rest is not parsed. The second has everything, and is to
// be read after it.
func (t *Tree) Preview(paths []string, stdin io.Reader, kinds []string) (first, all Source) {
	heads, streams := map[string]io.Reader{}, map[string]io.Reader{}
	for _, path := range paths {
		if _, seen := streams[path]; seen {
			continue
		}
		pipe := stdin
		if path != "-" {
			if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() || info.IsDir() {
				continue
			}
			pipe = &namedPipe{path: path}
		}
		var head bytes.Buffer
		// The error of a failed read comes again after the head.
		pipe = &stickyReader{r: pipe}
		heads[path], streams[path] = io.TeeReader(pipe, &head), io.MultiReader(&head, pipe)
	}
	return t.filesWhere(paths, heads, mentioning(kinds)), t.filesWhere(paths, streams, nil)
}

func mentioning(kinds []string) func(*chunk) bool {
	return func(c *chunk) bool {
		return slices.ContainsFunc(kinds, func(kind string) bool { return hasKind(c.text, kind) })
	}
}

// hasKind looks for a kind or its list, but not for "LimitRanger", which is in most stored Pods.
func hasKind(text []byte, kind string) bool {
	for {
		var found bool
		if _, text, found = bytes.Cut(text, []byte(kind)); !found {
			return false
		}
		if len(text) == 0 || text[0] < 'a' || text[0] > 'z' {
			return true
		}
	}
}

// namedPipe opens its file on the first Read, and closes it at the end.
type namedPipe struct {
	path string
	file *os.File
}

func (p *namedPipe) Read(b []byte) (n int, err error) {
	if p.file == nil {
		if p.file, err = os.Open(p.path); err != nil {
			return 0, err
		}
	}
	if n, err = p.file.Read(b); err != nil {
		_ = p.file.Close() // only read from
	}
	return n, err
}
