package check

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
)

// identity is what makes two manifests versions of one object.
type identity struct {
	schema.GroupKind
	namespace, name string
}

func identityOf(u *unstructured.Unstructured) identity {
	// A parsed string may keep its whole document alive.
	kind := u.GroupVersionKind()
	return identity{
		schema.GroupKind{Group: strings.Clone(kind.Group), Kind: strings.Clone(kind.Kind)},
		strings.Clone(u.GetNamespace()), strings.Clone(u.GetName()),
	}
}

// LoadOld reads the objects as they are before the change, so that Run judges their new versions as updates. The result
// holds what it could not read. Of two versions of one object the later counts, as it would have been applied last.
func (c *Checker) LoadOld(ctx context.Context, source manifest.Source) (Result, error) {
	var unread Result
	type version struct {
		identity
		encoded  []byte // a tenth of the size of the maps
		problems diag.List
	}
	c.old = map[identity][]byte{}
	err := manifest.Map(ctx, source, func(item manifest.Item) version {
		t := trial{Checker: c, document: item.Document, Result: Result{Problems: item.Problems}}
		if item.Document == nil || !t.prepare() || t.Problems != nil || item.Document.Object.GetName() == "" {
			return version{problems: t.Problems}
		}
		object := item.Document.Object
		if object.GetUID() == "" {
			c.environment.Admit(object)
		}
		object.SetManagedFields(nil)
		encoded, err := json.Marshal(object.Object)
		if err != nil {
			t.fail(err)
		}
		return version{identityOf(object), encoded, t.Problems}
	}, func(v version) error {
		if unread.Problems = append(unread.Problems, v.problems...); v.encoded != nil {
			c.old[v.identity] = v.encoded
		}
		return nil
	})
	return unread, err
}

// oldVersion returns nil for an object that is new.
func (c *Checker) oldVersion(u *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if len(c.old) == 0 {
		return nil, nil
	}
	encoded, found := c.old[identityOf(u)]
	if !found {
		return nil, nil
	}
	old := &unstructured.Unstructured{}
	if err := kjson.Unmarshal(encoded, &old.Object); err != nil {
		return nil, fmt.Errorf("its old version cannot be read back: %w", err)
	}
	// The server shows a policy both in the version of the request.
	old.SetAPIVersion(u.GetAPIVersion())
	return old, nil
}
