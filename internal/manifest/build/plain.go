package build

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
)

// folderRoots has a root for each folder of plain files with deployers. Its own objects are judged with the other plain files.
func (p *plan) folderRoots() (roots []*Unit) {
	byFolder := map[string]*Unit{}
	plain := slices.DeleteFunc(slices.Clone(p.documents), func(d *manifest.Document) bool { return p.isUsed(d.Pos.File) })
	for _, d := range plain {
		if deployerKind(d) == "" {
			continue
		}
		file := realPath(d.Pos.File)
		root := byFolder[filepath.Dir(file)]
		if root == nil {
			f := found{d.Pos.File, "."}
			searched := slices.Concat(p.around, p.paths)
			if i := slices.IndexFunc(searched, func(path string) bool { return within(realPath(path), file) }); i >= 0 {
				f.under = searched[i]
			}
			root = newRoot(f, isKustomized)
			root.Name = filepath.Dir(root.Name)
			byFolder[filepath.Dir(file)], roots = root, append(roots, root)
		}
		root.own, root.deployers = append(root.own, file), append(root.deployers, d)
	}
	for _, d := range plain {
		if root := byFolder[filepath.Dir(realPath(d.Pos.File))]; root != nil && slices.Contains(p.Surrounding, d.Object.GetKind()) {
			root.Surroundings = append(root.Surroundings, d)
		}
	}
	return roots
}

// plainFiles is the unit of the files that go into nothing.
func (p *plan) plainFiles() *Unit {
	u := &Unit{Namespace: p.Namespace}
	seen := map[diag.Pos]bool{}
	for _, d := range p.documents {
		if deployerKind(d) != "" {
			seen[d.Pos] = true
		} else if slices.Contains(p.Surrounding, d.Object.GetKind()) && !p.isTaken(d.Pos.File) {
			u.Surroundings = append(u.Surroundings, d)
		}
	}
	p.tree.Skips = func(path string) bool { return p.isTaken(path) || p.Changed && !p.concerns(realPath(path)) }
	u.Source = edited(p.all, func(item *manifest.Item) {
		switch d := item.Document; {
		case d == nil:
		case p.isSparePatch(d.Pos.File):
			*item = manifest.Item{NotJudged: diag.List{d.Error(nil, "by its file's name this is a patch, and no kustomization uses it",
				"delete it, leave it out with --exclude, or name the file itself to have it judged as an object")}}
		case deployerKind(d) != "" && !seen[d.Pos]:
			item.NotJudged.Add(d.Pos, "this "+d.Object.GetKind()+" comes too late in a pipe to be followed", "save the input to a file")
		}
	})
	return u
}

// isSparePatch knows by its name a patch that a kustomization has commented out, as scaffolds do.
func (p *plan) isSparePatch(path string) bool {
	if len(p.kustomized) == 0 {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(filepath.Base(path)), func(r rune) bool { return r < 'a' || r > 'z' })
	words = append(words, filepath.Base(filepath.Dir(path)))
	return (slices.Contains(words, "patch") || slices.Contains(words, "patches")) &&
		(p.Changed || !p.named[realPath(path)]) && anyAncestor(realPath(path), p.kustomized)
}
