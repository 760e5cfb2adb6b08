package manifest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/diag"
)

// Stdin is the file name that positions in standard input carry.
const Stdin = "<stdin>"

const (
	batchBytes = 32 << 10
	batchItems = 64
	readBytes  = 64 << 10
)

// Files reads files, folders with all below them, and "-" for stdin, in that order. In a folder it takes the YAML and
// JSON files by name, and passes over hidden entries and documents that are not meant as Kubernetes objects.
func Files(paths []string, stdin io.Reader) Source { return (*Tree)(nil).Files(paths, stdin) }

// Files is the function of that name, for a Tree.
func (t *Tree) Files(paths []string, stdin io.Reader) Source {
	return t.filesWhere(paths, map[string]io.Reader{"-": stdin}, nil)
}

// filesWhere reads the paths that are in streams from there. With keep, it is the first pass of a Preview.
func (t *Tree) filesWhere(paths []string, streams map[string]io.Reader, keep func(*chunk) bool) Source {
	return func(yield func(Batch) bool) {
		w := &fileWalker{tree: t, yield: yield, keep: keep, folders: map[string]bool{}}
		for _, path := range paths {
			switch stream, isStream := streams[path]; {
			case path == "-":
				w.split(stream, origin{file: Stdin, piped: t != nil, previewed: keep != nil})
			case isStream:
				w.split(stream, origin{file: path, piped: t != nil, previewed: keep != nil})
			default:
				w.visit(path, "")
			}
		}
		w.flush()
	}
}

type fileWalker struct {
	tree    *Tree
	yield   func(Batch) bool
	keep    func(*chunk) bool
	stopped bool
	folders map[string]bool // by real path, so that links cannot loop

	pending []*chunk
	size    int
}

// visit takes an entry's path, and that from the folder which was named, if it lies below one.
func (w *fileWalker) visit(path, relative string) {
	info, err := os.Stat(path)
	inFolder, isDir := relative != "", err == nil && info.IsDir()
	if w.stopped || w.tree != nil && inFolder && w.tree.Excludes(relative, isDir) {
		return
	}
	if w.tree != nil && err == nil && !isDir && w.tree.Skips(path) {
		return
	}
	wanted := !inFolder || slices.Contains([]string{".yaml", ".yml", ".json", ".jsonl", ".ndjson"}, strings.ToLower(filepath.Ext(path)))
	switch {
	case isDir:
		w.folder(path, relative)
	case !wanted:
	case err != nil:
		w.fail(path, err)
	case inFolder && !info.Mode().IsRegular():
		w.fail(path, errors.New("not a regular file"))
	default:
		file, err := os.Open(path)
		if err != nil {
			w.fail(path, err)
			return
		}
		w.split(file, origin{file: path, inFolder: inFolder, amongData: inFolder && w.tree != nil})
		_ = file.Close() // only read from
	}
}

func (w *fileWalker) folder(path, relative string) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	if err != nil {
		w.fail(path, err)
		return
	}
	if w.folders[resolved] {
		return
	}
	w.folders[resolved] = true
	entries, err := os.ReadDir(path)
	if err != nil {
		w.fail(path, err)
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			w.visit(filepath.Join(path, entry.Name()), filepath.Join(relative, entry.Name()))
		}
	}
}

func (w *fileWalker) fail(path string, err error) {
	w.add(failure(readError(path, err)))
}

func readError(path string, err error) diag.Error {
	if pathError := new(fs.PathError); errors.As(err, &pathError) {
		err = pathError.Err
	}
	return diag.Error{Pos: diag.Pos{File: path}, Problem: "cannot be read: " + err.Error()}
}

// add queues a chunk, and reports whether more are wanted.
func (w *fileWalker) add(c *chunk) bool {
	switch {
	case w.stopped || w.keep != nil && !w.keep(c):
	case len(c.text) > 8*batchBytes:
		// It may be a List, whose items are work for all cores.
		w.flush()
		for items := range slices.Chunk(c.items(), batchItems) {
			w.stopped = w.stopped || !w.yield(Batch(slices.Values(items)))
		}
	default:
		w.pending = append(w.pending, c)
		if w.size += max(len(c.text), 64); w.size >= batchBytes {
			w.flush()
		}
	}
	return !w.stopped
}

func (w *fileWalker) flush() {
	chunks := w.pending
	w.pending, w.size = nil, 0
	if len(chunks) == 0 || w.stopped {
		return
	}
	w.stopped = !w.yield(func(yield func(Item) bool) {
		for _, c := range chunks {
			for _, item := range c.items() {
				if !yield(item) {
					return
				}
			}
		}
	})
}
