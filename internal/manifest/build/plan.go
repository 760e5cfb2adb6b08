package build

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/build/worker"
)

// plan decides which roots to build, and follows their deployers.
type plan struct {
	*input
	pool  *worker.Pool
	roots []*Unit
	// claims has the units that a file goes into, by its real path. A root does not claim its own files.
	claims map[string][]*Unit
	// steering has the files with deployers that can claim a kustomization, and telling those with any of input's documents.
	steering, telling map[string]bool
	objects           index
	// units counts those of deployers.
	units int
}

// rootState is what only a root has.
type rootState struct {
	// under is the path in which it was found.
	under string
	// stage orders the roots, so that those which may claim others are built first.
	stage int
	// deployers are those of a folder of plain files.
	deployers []*manifest.Document
	// A root is live from when it is built until another claims it. It is dropped only once, or a ring would never end.
	// It is superseded if one of its own deployers deploys it, as the first one of a cluster often does.
	live, dropped, superseded bool
	// followed has the deployers that it has led to.
	followed map[string]bool
}

// The stages.
const (
	steers = iota
	isKustomized
	isChart
)

func newPlan(in *input) *plan {
	p := &plan{
		input: in, pool: &worker.Pool{Limits: in.Limits}, claims: map[string][]*Unit{},
		steering: map[string]bool{}, telling: map[string]bool{}, objects: index{built: map[objectName][]held{}},
	}
	for _, d := range in.documents {
		file, kind := realPath(d.Pos.File), deployerKind(d)
		p.telling[file] = p.telling[file] || kind != "" || d.Object.GetKind() == "Namespace"
		p.steering[file] = p.steering[file] || kind != "" && kind != helmReleaseKind
	}
	p.roots = slices.Concat(p.kustomizationRoots(), p.folderRoots(), p.chartRoots())
	for _, root := range p.roots {
		root.root, root.Namespace, root.withTests, root.followed = root, in.Namespace, true, map[string]bool{}
		if slices.ContainsFunc(slices.Concat(root.own, root.borrowed), func(file string) bool { return p.steering[file] }) {
			root.stage = steers
		}
	}
	return p
}

func newRoot(f found, stage int) *Unit {
	u := &Unit{rootState: rootState{under: f.under, stage: stage}}
	u.at.File = f.path
	if relative, err := filepath.Rel(f.under, f.path); err == nil {
		u.Name = filepath.ToSlash(relative)
	}
	return u
}

func (p *plan) run(ctx context.Context) error {
	for roots := p.nextRoots(); len(roots) > 0; roots = p.nextRoots() {
		var fresh []*Unit
		for _, root := range roots {
			if root.live = true; !root.dropped {
				fresh = append(fresh, root)
			}
		}
		if err := p.deploy(ctx, fresh); err != nil {
			return err
		}
		for _, root := range p.roots {
			if root.live && !root.dropped && p.isClaimed(root, false) {
				root.live, root.dropped = false, true
			}
		}
	}
	for _, root := range p.roots {
		root.superseded = root.live && root.deployers == nil && p.isClaimed(root, true)
	}
	return ctx.Err()
}

// nextRoots gives the earliest stage of those that nothing claims, and that nothing yet to be built is built on.
func (p *plan) nextRoots() []*Unit {
	pending := slices.DeleteFunc(slices.Clone(p.roots), func(root *Unit) bool { return root.live || p.isClaimed(root, false) })
	if len(pending) == 0 {
		return nil
	}
	isBase := map[string]bool{}
	for _, root := range pending {
		for _, file := range root.borrowed {
			isBase[file] = true
		}
	}
	tops := slices.DeleteFunc(slices.Clone(pending), func(root *Unit) bool { return isBase[root.own[0]] })
	if len(tops) == 0 {
		return pending[:1] // a ring, which its build then reports
	}
	first := slices.MinFunc(tops, func(a, b *Unit) int { return a.stage - b.stage }).stage
	return slices.DeleteFunc(tops, func(root *Unit) bool { return root.stage != first })
}

// isClaimed reports whether a root goes into a unit of another live root or, with itself, into one of its own.
func (p *plan) isClaimed(root *Unit, itself bool) bool {
	files := root.own[:1]
	if root.deployers != nil {
		files = root.own
	}
	return !slices.ContainsFunc(files, func(file string) bool {
		return !slices.ContainsFunc(p.claims[file], func(u *Unit) bool { return u.root.live && (u.root == root) == itself })
	})
}

// deploy builds units, and then all that they lead to. A deployer that refers to an object which its root has not
// given yet waits until nothing else is left to build.
func (p *plan) deploy(ctx context.Context, units []*Unit) error {
	var waiting []*deployer
	for len(units)+len(waiting) > 0 {
		met, err := p.buildAll(ctx, units)
		if err != nil {
			return err
		}
		waiting = append(waiting, met...)
		units, waiting = p.followAll(ctx, waiting, func(*deployer) bool { return false })
		if len(units) == 0 {
			// A HelmRelease comes last, since one of the others may yet deploy its values.
			units, waiting = p.followAll(ctx, waiting, func(d *deployer) bool { return d.kind != helmReleaseKind })
		}
		if len(units) == 0 {
			units, waiting = p.followAll(ctx, waiting, func(*deployer) bool { return true })
		}
	}
	return nil
}

// buildAll builds on all cores, and gives the deployers that have come of it.
func (p *plan) buildAll(ctx context.Context, units []*Unit) (met []*deployer, err error) {
	kinds := slices.Concat(deployerKinds(), referredKinds(), p.Surrounding)
	documents := make([][]*manifest.Document, len(units))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, u := range units {
		inputs := slices.Concat(u.own, u.borrowed)
		u.wanted = u.wanted || u.parent != nil && u.parent.wanted && u.parent.deployers == nil || slices.ContainsFunc(inputs, p.concerns) && u.deployers == nil
		if !u.wanted && len(inputs) > 0 && !slices.ContainsFunc(inputs, func(file string) bool { return p.telling[file] }) {
			continue
		}
		group.Go(func() (err error) {
			for _, build := range u.parts {
				u.built = append(u.built, build(ctx)...)
			}
			documents[i], err = documentsOf(ctx, kinds, manifest.Output(u.built, kinds...))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, u := range units {
		p.claim(u)
		for _, d := range slices.Concat(documents[i], u.deployers) {
			if p.objects.add(d, u); slices.Contains(p.Surrounding, d.Object.GetKind()) {
				u.Surroundings = append(u.Surroundings, d)
			}
			if kind := deployerKind(d); kind != "" {
				met = append(met, &deployer{plan: p, Document: d, kind: kind, in: u})
			}
		}
	}
	return met, ctx.Err()
}

// claim leaves the bases of a unit that has failed to be judged by themselves.
func (p *plan) claim(u *Unit) {
	var files []string
	if u.parent != nil {
		files = u.own
	}
	if !u.failed() {
		files = slices.Concat(files, u.borrowed)
	}
	for _, file := range files {
		p.claims[file] = append(p.claims[file], u)
	}
}

// isTaken reports whether a file is judged through something else.
func (p *plan) isTaken(path string) bool {
	return p.isUsed(path) || len(p.claims) > 0 && slices.ContainsFunc(p.claims[realPath(path)], func(u *Unit) bool { return u.root.live })
}
