package build

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/manifest"
)

var (
	errNotYet = errors.New("another part of the repository may still deploy it")
	errAbsent = errors.New("is not in the input")
)

// referredKinds are those that a deployer can refer to.
func referredKinds() []string {
	return []string{"ConfigMap", "Secret", "GitRepository", "HelmRepository", "OCIRepository", "HelmChart", "ArtifactGenerator"}
}

// reference is how Flux names another object. Its namespace is by default that of the one which refers to it.
type reference struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

func (r reference) String() string { return r.Kind + " " + r.Name }

type objectName struct{ kind, name string }

// held is an object with the unit that has built it, or nil.
type held struct {
	*manifest.Document
	unit *Unit
}

// index has the objects that a deployer can refer to. Those that are written in files are read when the first is needed.
type index struct{ built, written map[objectName][]held }

func (x index) add(d *manifest.Document, u *Unit) {
	into := x.built
	if u == nil {
		into = x.written
	}
	names := []objectName{{d.Object.GetKind(), d.Object.GetName()}}
	if d.Object.GetKind() == "ArtifactGenerator" {
		spec, _ := specOf[artifactGenerator](d.Object) // it then has no artifacts
		for _, artifact := range spec.Artifacts {
			names = append(names, objectName{"ExternalArtifact", artifact.Name})
		}
	}
	for _, name := range names {
		into[name] = append(into[name], held{d, u})
	}
}

func (p *plan) readWritten(ctx context.Context) error {
	if p.objects.written != nil {
		return nil
	}
	p.objects.written = map[objectName][]held{}
	tree := &manifest.Tree{Excludes: p.Exclude.Match, Skips: func(string) bool { return false }}
	files, _ := tree.Preview(slices.DeleteFunc(slices.Concat(p.paths, p.around), isPipe), nil, referredKinds())
	documents, err := documentsOf(ctx, referredKinds(), files)
	for _, d := range slices.Concat(documents, p.documents) {
		p.objects.add(d, nil)
	}
	return err
}

// find gives the object that a deployer refers to: the one that is nearest to it or, on its last try, the one that the rest
// of the input agrees on.
func (d *deployer) find(ctx context.Context, ref reference, lastTry bool) (*unstructured.Unstructured, error) {
	if err := d.readWritten(ctx); err != nil {
		return nil, err
	}
	name, namespace := objectName{ref.Kind, ref.Name}, cmp.Or(ref.Namespace, d.namespace())
	var nearest []held
	least := Unrelated
	for _, h := range slices.Concat(d.objects.built[name], d.objects.written[name]) {
		has, distance := h.Object.GetNamespace(), Unrelated
		switch root := d.in.root; {
		case h.unit != nil && !h.unit.root.live, h.unit == nil && len(d.claims[realPath(h.Pos.File)]) > 0:
			continue
		case h.unit != nil:
			has, distance = cmp.Or(has, h.unit.Namespace), d.in.Distance(h.unit)
		case root.deployers != nil && filepath.Dir(h.Pos.File) == filepath.Dir(root.at.File):
			distance = d.in.Distance(root)
		}
		if has != "" && namespace != "" && has != namespace || distance > least {
			continue
		}
		if distance < least {
			least, nearest = distance, nil
		}
		nearest = append(nearest, h)
	}
	switch {
	case least == Unrelated && !lastTry:
		return nil, errNotYet
	case nearest == nil:
		return nil, fmt.Errorf("%s %w", ref, errAbsent)
	}
	for _, rival := range nearest[1:] {
		if !reflect.DeepEqual(gist(rival.Object), gist(nearest[0].Object)) {
			return nil, fmt.Errorf("%s differs between %s and %s", ref, nearest[0].Pos.File, rival.Pos.File)
		}
	}
	return nearest[0].Object, nil
}

// gist is what a deployer reads of an object. Two clusters often follow different branches of one GitRepository.
func gist(object *unstructured.Unstructured) []any {
	if kind := object.GetKind(); kind == "GitRepository" || kind == "HelmRepository" {
		url, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "url")
		return []any{url}
	}
	return []any{object.Object["spec"], object.Object["data"], object.Object["stringData"]}
}

// dataOf gives the entries of a ConfigMap or a Secret, and apart from them the keys whose values are encrypted or malformed.
func dataOf(object *unstructured.Unstructured) (data map[string]string, hidden []string) {
	data = map[string]string{}
	for _, field := range []string{"data", "stringData"} {
		entries, _ := object.Object[field].(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			text, readable := entries[key].(string)
			if readable = readable && !strings.HasPrefix(text, "ENC["); readable && field == "data" && object.GetKind() == "Secret" {
				decoded, err := base64.StdEncoding.DecodeString(text)
				text, readable = string(decoded), err == nil
			}
			if data[key] = text; !readable {
				delete(data, key)
				hidden = append(hidden, key)
			}
		}
	}
	return data, hidden
}
