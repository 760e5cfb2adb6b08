package filetree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
)

type writingKey struct{}

// Guard is for a program that may exit from another goroutine. Once the context has ended and settle has returned, no
// Apply with that context is half done, and none will start.
func Guard(parent context.Context) (ctx context.Context, settle func()) {
	writing := &sync.Mutex{}
	return context.WithValue(parent, writingKey{}, writing), writing.Lock
}

// Apply carries the plan out. It writes every file to a staging folder first, so a full disk changes nothing, and then
// only renames. If a rename fails, it takes the others back. Once it has begun, it does not look at ctx.
func (p *Plan) Apply(ctx context.Context) error {
	if len(p.Changed)+len(p.Stale) == 0 {
		return nil
	}
	if writing, guarded := ctx.Value(writingKey{}).(*sync.Mutex); guarded {
		writing.Lock()
		defer writing.Unlock()
	}
	if ctx.Err() != nil {
		return fmt.Errorf("interrupted; nothing was written to %s", p.root)
	}
	if err := os.MkdirAll(p.root, 0o777); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(p.root, ".lockstep-")
	if err != nil {
		return err
	}
	var done []move
	if err = p.swap(staging, &done); err != nil {
		for _, m := range slices.Backward(done) {
			if undo := os.Rename(m.to, m.from); undo != nil {
				return errors.Join(err, fmt.Errorf("the replaced files are kept in %s: %w", staging, undo))
			}
		}
	}
	for _, name := range slices.Concat(p.Changed, p.Stale) {
		p.removeEmptyFolders(name)
	}
	return errors.Join(err, os.RemoveAll(staging))
}

type move struct{ from, to string }

func (p *Plan) swap(staging string, done *[]move) error {
	var moves []move
	for i, name := range slices.Concat(p.Changed, p.Stale) {
		target, staged := p.path(name), filepath.Join(staging, strconv.Itoa(i))
		if _, err := os.Lstat(target); !errors.Is(err, fs.ErrNotExist) {
			moves = append(moves, move{target, staged + ".old"})
		}
		if content, wanted := p.tree.Files[name]; wanted {
			if err := os.WriteFile(staged, content, 0o666); err != nil {
				return err
			}
			moves = append(moves, move{staged, target})
		}
	}
	for _, m := range moves {
		if err := os.MkdirAll(filepath.Dir(m.to), 0o777); err != nil {
			return err
		}
		if err := os.Rename(m.from, m.to); err != nil {
			return err
		}
		*done = append(*done, m)
	}
	return nil
}
