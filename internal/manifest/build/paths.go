package build

import (
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// realPath is one name for a file that has several. A path that does not exist is its own.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// shownLike writes a real path as the user would, who has typed another: from the working folder, unless that one is absolute.
func shownLike(typed, resolved string) string {
	if relative, err := filepath.Rel(realPath("."), resolved); err == nil && !filepath.IsAbs(typed) {
		return relative
	}
	return resolved
}

// ancestors gives a path, and then each folder above it.
func ancestors(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
	}
}

func anyAncestor(path string, among map[string]bool) bool {
	for above := range ancestors(path) {
		if among[above] {
			return true
		}
	}
	return false
}

// within reports whether a path is a folder, or lies below it.
func within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }
