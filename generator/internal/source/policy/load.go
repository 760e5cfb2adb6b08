package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

const (
	sourceFile = "policy.yaml"
	libFolder  = "lib"
	// maxNameLength keeps the list kind of a policy's Constraints within the 63 characters of a DNS label.
	maxNameLength = 48
)

var namePattern = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

// Root is a folder of policies, with the name that messages give it.
type Root struct {
	FS   fs.FS
	Name string
	// Shipped marks lockstep's own policies. Compiled marks those that this program holds checked and compiled.
	Shipped, Compiled bool
}

// Load reads every policy under the roots, in order of name. A policy sees the lib/ of its own root and of those
// before it. A policy in a later root replaces one of the same name, so that a new shipped policy breaks nobody's own.
func Load(roots ...Root) ([]*Policy, error) {
	var problems diag.List
	var libraries []Scope
	byName := map[string]*Policy{}
	for _, root := range roots {
		names, err := policyNames(root)
		if problems.Merge(err); err != nil {
			continue
		}
		library, err := loadLibrary(root)
		problems.Merge(err)
		libraries = append(libraries, library)
		for _, name := range names {
			p, err := loadPolicy(root, name, libraries)
			if problems.Merge(err); err == nil {
				byName[name] = p
			}
		}
	}

	policies := slices.SortedFunc(maps.Values(byName), func(a, b *Policy) int { return strings.Compare(a.Name, b.Name) })
	owners := map[string]string{}
	for _, p := range policies {
		template := strings.ToLower(p.ConstraintKind())
		if other, taken := owners[template]; taken {
			problems.Add(p.Pos, fmt.Sprintf("%s and %s would share the ConstraintTemplate %s", other, p.Name, template), "rename one")
		}
		owners[template] = p.Name
	}
	return policies, problems.Err()
}

func policyNames(root Root) ([]string, error) {
	entries, err := fs.ReadDir(root.FS, ".")
	if err != nil {
		return nil, fileError(root.Name, err)
	}
	var names []string
	var problems diag.List
	for _, entry := range entries {
		name := entry.Name()
		switch files, _ := fs.Glob(root.FS, name+"/*.y*ml"); {
		case slices.Contains(files, path.Join(name, sourceFile)) && name != libFolder:
			names = append(names, name)
		case slices.Contains(files, name+"/policy.yml"), slices.Contains(files, name+"/cases.yaml"):
			problems.Add(diag.Pos{File: path.Join(root.Name, name)}, "the folder has no "+sourceFile, "add it under that exact name")
		}
	}
	if len(names)+len(problems) == 0 {
		problems.Add(diag.Pos{File: root.Name}, "no policy here", "name the folder that holds NAME/"+sourceFile)
	}
	return names, problems.Err()
}

func loadLibrary(root Root) (Scope, error) {
	var library Scope
	var problems diag.List
	names, _ := fs.Glob(root.FS, libFolder+"/*.y*ml") // fails only on a bad pattern
	for _, name := range names {
		var source scopeSource
		r, err := read(root, name, &source)
		if problems.Merge(err); err != nil {
			continue
		}
		scope := r.scope(source)
		library.Variables = append(library.Variables, scope.Variables...)
		library.Functions = append(library.Functions, scope.Functions...)
		problems.Merge(r.problems.Err())
	}
	return library, problems.Err()
}

func loadPolicy(root Root, name string, libraries []Scope) (*Policy, error) {
	dir := path.Join(root.Name, name)
	if !namePattern.MatchString(name) || len(name) > maxNameLength {
		return nil, diag.Error{Pos: diag.Pos{File: dir}, Problem: "the folder's name cannot name a policy",
			Fix: fmt.Sprintf("use up to %d lower-case letters, digits and dashes, starting with a letter", maxNameLength)}
	}
	var source policySource
	r, err := read(root, path.Join(name, sourceFile), &source)
	if err != nil {
		return nil, err
	}
	p := r.policy(source)
	p.Name, p.Dir, p.Scopes = name, dir, slices.Concat(libraries, p.Scopes)
	p.Shipped, p.Compiled = root.Shipped, root.Compiled
	p.Folder, err = fs.Sub(root.FS, name)
	r.problems.Merge(err)
	return p, r.problems.Err()
}

func read[T policySource | scopeSource](root Root, name string, out *T) (*reader, error) {
	data, err := fs.ReadFile(root.FS, name)
	if err != nil {
		return nil, fileError(path.Join(root.Name, name), err)
	}
	file, err := yamlfile.Parse(path.Join(root.Name, name), data)
	if err != nil {
		return nil, err
	}
	return &reader{file: file}, yamlfile.Decode(file, file.Root, out)
}

// fileError drops the path inside the root from err, in favour of the one that the user gave.
func fileError(name string, err error) error {
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		err = pathError.Err
	}
	return diag.Error{Pos: diag.Pos{File: name}, Problem: err.Error()}
}
