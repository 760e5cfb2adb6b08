// Package version says which lockstep this is.
package version

import (
	"cmp"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// Module is lockstep's import path.
const Module = "github.com/lockstep/lockstep"

// Series is the major and minor number of this release, and of its charts.
const Series = "0.3"

// Build is what the go tool recorded of lockstep's source. It leaves empty what it did not know.
type Build struct {
	// Version is the module's, as go.mod would require it. Sum is its checksum, which only a downloaded module has.
	Version, Sum string
	Commit       string
	// Modified says that the checkout had changes beyond the commit.
	Modified bool
}

// Read describes the running program, which may be another module's that uses lockstep.
func Read() Build {
	info, _ := debug.ReadBuildInfo()
	return from(cmp.Or(info, &debug.BuildInfo{}))
}

func from(info *debug.BuildInfo) (b Build) {
	source := &info.Main
	if i := slices.IndexFunc(info.Deps, func(m *debug.Module) bool { return m.Path == Module }); i >= 0 {
		source = info.Deps[i]
	}
	if source.Path != Module || source.Replace != nil {
		return b
	}
	if semver.IsValid(source.Version) {
		b.Version, b.Modified = strings.CutSuffix(source.Version, "+dirty")
		b.Sum = source.Sum
		b.Commit, _ = module.PseudoVersionRev(b.Version)
	}
	// The settings are about the repository in which the go tool ran, which is not lockstep's if that was downloaded.
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" && source == &info.Main && b.Sum == "" {
			b.Commit = setting.Value
		}
	}
	return b
}

// String is the version for people. The go tool numbers an untagged commit after the last tag, so until the release has its
// tag, that number would name an earlier release.
func (b Build) String() string {
	const release = "v" + Series + ".0"
	text, dirty := b.Version, "+dirty"
	if commit, err := module.PseudoVersionRev(b.Version); err == nil && semver.Compare(b.Version, release) < 0 {
		text, dirty = release+"+"+commit, ".dirty"
	}
	if b.Modified {
		text += dirty
	}
	return cmp.Or(text, release+"-devel")
}
