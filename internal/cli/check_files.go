package cli

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/command/report"
	"github.com/lockstep/lockstep/internal/manifest/build"
	"github.com/lockstep/lockstep/internal/manifest/build/fetch"
)

// buildFlags say how check reads a repository.
type buildFlags struct {
	build build.Options
	fetch bool
}

func (f *buildFlags) addTo(flags *pflag.FlagSet) {
	flags.Var(&f.build.Exclude, "exclude", "leave out the files that match this pattern, which is written as in a .gitignore (repeatable)")
	flags.BoolVar(&f.build.Changed, "changed", false, "treat the PATHs as the changed files of a repository, and judge only what is built from them")
	flags.BoolVar(&f.fetch, "fetch", false, "download charts from Helm repositories and OCI registries, with the credentials that Helm has stored")
	flags.StringSliceVar(&f.build.APIVersions, "api-versions", nil, "more `APIs` for a chart's .Capabilities, as GROUP/VERSION or GROUP/VERSION/KIND (repeatable)")
	flags.DurationVar(&f.build.Limits.Time, "build-timeout", 20*time.Second, "how long it may take to build one chart or kustomization, or to download one chart")
	flags.Int64Var(&f.build.Limits.MemoryMiB, "build-memory", 1024, "how many `MiB` of memory it may take to build one chart or kustomization")
}

// given names one of the flags that has been set, or is empty.
func (*buildFlags) given(flags *pflag.FlagSet) string {
	for _, name := range []string{"exclude", "changed", "fetch", "api-versions", "build-timeout", "build-memory"} {
		if flags.Changed(name) {
			return name
		}
	}
	return ""
}

func (f *buildFlags) validateBuild(paths []string) error {
	switch limits := f.build.Limits; {
	case limits.Time <= 0:
		return errors.New("--build-timeout must be above zero, such as 60s")
	case limits.MemoryMiB < 64 || limits.MemoryMiB > 1<<20:
		return errors.New("--build-memory must be from 64 to 1048576 MiB")
	case f.build.Changed && slices.Contains(paths, "-"):
		return errors.New("--changed takes the names of files, and not standard input")
	}
	return nil
}

func (r *checkRun) checkFiles(cmd *cobra.Command, newChecker checkerFactory, paths []string) (checking, error) {
	ctx := cmd.Context()
	checker, err := newChecker(ctx)
	if err != nil {
		return nil, err
	}
	checker.Target(r.version.release)
	options := r.build
	options.Namespace, options.Surrounding, options.KubeVersion = r.options.Namespace, checker.Learnt(), "v"+r.version.release.String()+".0"
	options.APIVersions = append(options.APIVersions, checker.APIs()...)
	if r.fetch {
		fetcher, err := fetch.New(options.Limits.Time)
		if err != nil {
			return nil, err
		}
		options.Fetch = fetcher.Fetch
	}
	return func(_ *report.Check, emit func(check.Result) error) error {
		units, err := build.Open(ctx, paths, cmd.InOrStdin(), options)
		if err != nil {
			return err
		}
		if checker.Learn(units); r.old != nil {
			options.Changed, options.Apart = false, paths
			before, err := build.Open(ctx, r.old, cmd.InOrStdin(), options)
			if err != nil {
				return err
			}
			old, err := checker.LoadOld(ctx, before)
			if err = cmp.Or(err, emit(old)); err != nil {
				return err
			}
		}
		return checker.Run(ctx, units, emit)
	}, nil
}
