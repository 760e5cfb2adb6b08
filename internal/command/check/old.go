package check

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/build"
)

// identity is what makes two manifests versions of one object.
type identity struct {
	schema.GroupKind
	namespace, name string
}

func identityOf(u *unstructured.Unstructured) identity {
	return identity{u.GroupVersionKind().GroupKind(), u.GetNamespace(), u.GetName()}
}

// version is an object before the change.
type version struct {
	encoded    []byte // a tenth of the size of the maps
	from, unit string
	first      *pairing // the first new object that was judged against it
}

// pairing is a new object's choice of an old one.
type pairing struct {
	old      *version
	likeness int
	pos      diag.Pos
	from     string
}

// LoadOld reads the objects as they are before the change, so that Run judges their new versions as updates. The result
// holds what it could not read.
func (c *Checker) LoadOld(ctx context.Context, units []*build.Unit) (Result, error) {
	var unread Result
	type read struct {
		Result
		identity
		version *version
	}
	if c.old = map[identity][]*version{}; c.before != nil {
		c.before.old = c.old
	}
	encode := func(item manifest.Item) read {
		t := trial{Checker: c, document: item.Document, Result: Result{Problems: item.Problems, NotJudged: item.NotJudged}}
		if item.Document == nil || !t.prepare() || t.Problems != nil || item.Document.Object.GetName() == "" {
			return read{Result: t.Result}
		}
		object := item.Document.Object
		if object.GetUID() == "" {
			t.admit(object)
		}
		object.SetManagedFields(nil)
		encoded, err := json.Marshal(object.Object)
		if err != nil {
			t.fail(err)
			return read{Result: t.Result}
		}
		return read{t.Result, identityOf(object), &version{encoded: encoded, from: item.Document.Pos.File, unit: c.unit.Name}}
	}
	keep := func(r read) error {
		unread.NotJudged = append(unread.NotJudged, r.NotJudged...)
		if unread.Problems = append(unread.Problems, r.Problems...); r.version != nil {
			c.old[r.identity] = append(c.old[r.identity], r.version)
		}
		return nil
	}
	err := c.eachUnit(units, func(source manifest.Source) error { return manifest.Map(ctx, source, encode, keep) })
	return unread, err
}

// likeness counts the last steps that two paths share.
func likeness(a, b string) int {
	n := 0
	for ; filepath.Base(a) == filepath.Base(b) && a != filepath.Dir(a) && b != filepath.Dir(b); n++ {
		a, b = filepath.Dir(a), filepath.Dir(b)
	}
	return n
}

// pair picks, of an object's old versions, the one whose path is most like its own. A repository often has one name in
// several files, for several clusters.
func (t *trial) pair(versions []*version) error {
	best := &pairing{likeness: -1, pos: t.document.Pos, from: t.document.Pos.File}
	var rival *version
	for _, v := range versions {
		switch n := likeness(best.from, v.from); {
		case n > best.likeness:
			best.old, best.likeness, rival = v, n, nil
		case n == best.likeness && !bytes.Equal(v.encoded, best.old.encoded):
			rival = v
		}
	}
	if rival != nil {
		return fmt.Errorf("--old has two versions of this object, in %s and in %s; check one cluster's files at a time", best.old.from, rival.from)
	}
	t.pairing = best
	return nil
}

// claim refuses to let an object stand as the update of what is plainly another one's old version. It is called in the
// input's order.
func (p *pairing) claim() diag.List {
	if p == nil {
		return nil
	}
	first := cmp.Or(p.old.first, p)
	if p.old.first = first; first.likeness == p.likeness {
		return nil
	}
	if first.likeness < p.likeness {
		first, p = p, first
	}
	return diag.List{{
		Pos: p.pos, Problem: fmt.Sprintf("its old version in %s is that of the object in %s", p.old.from, first.from),
		Fix: "check one cluster's files at a time",
	}}
}

// oldVersion returns nil for an object that is new.
func (t *trial) oldVersion() (*unstructured.Unstructured, error) {
	u := t.document.Object
	// Two overlays or clusters may deploy one name from one file. Each is compared only with itself.
	versions := slices.DeleteFunc(slices.Clone(t.old[identityOf(u)]), func(v *version) bool {
		return v.unit != t.unit.Name && v.unit != "" && t.unitNames[v.unit]
	})
	if len(versions) == 0 {
		return nil, nil
	}
	if err := t.pair(versions); err != nil {
		return nil, err
	}
	old := &unstructured.Unstructured{}
	if err := kjson.Unmarshal(t.pairing.old.encoded, &old.Object); err != nil {
		return nil, fmt.Errorf("its old version cannot be read back: %w", err)
	}
	// The server shows a policy both in the version of the request.
	old.SetAPIVersion(u.GetAPIVersion())
	return old, nil
}
