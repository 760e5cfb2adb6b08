// Package scaffold is `lockstep init`: the files with which a policy repository starts.
package scaffold

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/command/generate"
	"github.com/lockstep/lockstep/internal/filetree"
	"github.com/lockstep/lockstep/internal/version"
)

// A name in static ends in .in where the go tool would otherwise take the file for part of this module.
//
//go:embed all:static
var static embed.FS

// Write puts all of the files in dir or none, and gives their paths. build is the lockstep that go.mod requires.
func Write(ctx context.Context, dir string, build version.Build) ([]string, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; name a folder", dir)
	}
	files, err := repository(dir, build)
	if err != nil {
		return nil, err
	}
	var written, taken []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := filepath.Join(dir, name)
		switch _, err := os.Lstat(file); {
		case err != nil:
			written = append(written, file)
		case name == "README.md":
			// A repository often starts with one, and nothing depends on ours.
			delete(files, name)
		default:
			taken = append(taken, file)
		}
	}
	if len(taken) > 0 {
		return nil, fmt.Errorf("init never overwrites a file, so nothing was written; choose another folder, or move away what already exists: %s", strings.Join(taken, ", "))
	}
	plan, err := filetree.Compare(dir, filetree.Tree{Files: files})
	if err != nil {
		return nil, err
	}
	return written, plan.Apply(ctx)
}

func repository(dir string, build version.Build) (map[string][]byte, error) {
	files := map[string][]byte{}
	err := fs.WalkDir(static, "static", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimSuffix(strings.TrimPrefix(name, "static/"), ".in")], err = static.ReadFile(name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := addSchemas(files); err != nil {
		return nil, err
	}
	if files["go.mod"], err = goMod(moduleName(dir), build); err != nil {
		return nil, err
	}
	files["go.sum"], err = goSum(build)
	return files, err
}

// addSchemas adds the schemas as the repository's first `go generate` will write them, so that an editor helps at once.
func addSchemas(files map[string][]byte) error {
	own, err := fs.Sub(static, "static/policies")
	if err != nil {
		return err
	}
	set, err := generator.LoadFS("policies", own)
	if err != nil {
		return err
	}
	charts, err := set.ChartsWithTemplates()
	if err != nil {
		return err
	}
	schemas, err := generate.Schemas(charts[generate.ValuesSchema])
	for name, schema := range schemas {
		files["generated/"+name] = schema
	}
	return err
}
