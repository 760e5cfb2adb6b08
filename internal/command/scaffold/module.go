package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/lockstep/lockstep"
	"github.com/lockstep/lockstep/internal/version"
)

const gator = "github.com/open-policy-agent/gatekeeper/v3/cmd/gator"

// unknownVersion is what the go tool itself requires of a module that only a `replace` provides.
const unknownVersion = "v0.0.0-00010101000000-000000000000"

// moduleName follows the folder's. Nothing imports the module, but under a bare name it could clash with Go's own packages.
func moduleName(dir string) string {
	absolute, _ := filepath.Abs(dir)
	words := regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(filepath.Base(absolute)), -1)
	name := "policies.invalid/" + strings.Join(words, "-")
	if module.CheckPath(name) != nil {
		return "policies.invalid/admission"
	}
	return name
}

// goMod requires all that lockstep does. So the tools build at once, at the versions that were tested together.
func goMod(name string, build version.Build) ([]byte, error) {
	text, _ := lockstep.ModuleFiles()
	ours, err := modfile.Parse("go.mod", []byte(text), nil)
	if err != nil {
		return nil, err
	}
	theirs := &modfile.File{}
	if err := errors.Join(
		theirs.AddModuleStmt(name), theirs.AddGoStmt(ours.Go.Version), theirs.AddTool(gator), theirs.AddTool(version.Module+"/cmd/lockstep"),
	); err != nil {
		return nil, err
	}
	required := []*modfile.Require{{Mod: module.Version{Path: version.Module, Version: cmp.Or(build.Version, unknownVersion)}}}
	for _, r := range ours.Require {
		required = append(required, &modfile.Require{Mod: r.Mod, Indirect: true})
	}
	theirs.SetRequireSeparateIndirect(required)
	theirs.Cleanup()
	return theirs.Format()
}

// goSum is lockstep's, with the checksums of lockstep itself if it was downloaded.
func goSum(build version.Build) ([]byte, error) {
	mod, sum := lockstep.ModuleFiles()
	if build.Sum == "" {
		return []byte(sum), nil
	}
	modSum, err := dirhash.Hash1([]string{"go.mod"}, func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(mod)), nil })
	lines := slices.Collect(strings.Lines(sum))
	place, _ := slices.BinarySearch(lines, version.Module)
	own := fmt.Sprintf("%s %s %s\n%[1]s %[2]s/go.mod %[4]s\n", version.Module, build.Version, build.Sum, modSum)
	return []byte(strings.Join(slices.Insert(lines, place, own), "")), err
}
