package build

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
)

// inSources places a field of a kustomization's object in the first patch or resource that has it with that value. A
// field that is absent goes to the one that has its nearest parent. Anything else is put down to the kustomization, or to the
// deployer that has made it up.
func inSources(kustomization diag.Pos, files []string) manifest.Placer {
	sources := sync.OnceValue(func() []*manifest.Document {
		// A JSON patch is no object, and whatever else is wrong kustomize has let pass.
		documents, _ := manifest.ReadAll(context.Background(), files, nil)
		return documents
	})
	return func(_ diag.Pos, object *unstructured.Unstructured, path []string) diag.Pos {
		best, deepest := kustomization, 0
		if path == nil && (object == nil || isKustomization(best.File)) {
			return best
		}
		for _, source := range namesakes(sources(), object) {
			if path == nil {
				return source.Pos
			}
			written, built, own := descend(source.Object.Object, object.Object, path)
			// Of those that have the same parent, the last is the resource itself.
			switch {
			case len(written) == len(path) && sameValue(built, own):
				return source.Locate(written...)
			case len(written) < len(path) && len(written) >= deepest && !isSet(object.Object, path):
				best, deepest = source.Locate(written...), len(written)
			}
		}
		return best
	}
}

// namesakes gives the sources of an object, whose name may have gained a prefix and a suffix.
func namesakes(sources []*manifest.Document, object *unstructured.Unstructured) (found []*manifest.Document) {
	longest := 1
	for _, source := range sources {
		name := source.Object.GetName()
		if source.Object.GetKind() != object.GetKind() || len(name) < longest || !strings.Contains(object.GetName(), name) {
			continue
		}
		if len(name) > longest {
			found, longest = nil, len(name)
		}
		found = append(found, source)
	}
	return found
}

// descend follows a path of the built object in a source, as far as it goes there. It gives the source's own path, and
// what each of the two has at its end. Items are matched by name or key, as a patch's are.
func descend(source, built any, path []string) (written []string, inBuilt, inSource any) {
	for _, step := range path {
		next, own := child(built, step), step
		if items, isList := source.([]any); isList {
			own = strconv.Itoa(slices.IndexFunc(items, func(item any) bool { return identity(item) == identity(next) }))
		}
		if child(source, own) == nil {
			break
		}
		written, source, built = append(written, own), child(source, own), next
	}
	return written, built, source
}

func child(value any, step string) any {
	if items, isList := value.([]any); isList {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(items) {
			return items[i]
		}
	}
	fields, _ := value.(map[string]any)
	return fields[step]
}

func isSet(value any, path []string) bool {
	for _, step := range path {
		value = child(value, step)
	}
	return value != nil
}

func identity(item any) string {
	if _, isMap := item.(map[string]any); !isMap {
		return fmt.Sprint(item)
	}
	return fmt.Sprint(child(item, "name"), child(item, "key"), child(item, "containerPort"), child(child(item, "metadata"), "name"))
}

// sameValue minds that the built object has been decoded, which rewrites quantities and fills mappings, and that
// its variables may have been filled in.
func sameValue(built, written any) bool {
	switch written.(type) {
	case map[string]any, []any:
		return true
	}
	if text, _ := written.(string); strings.Contains(text, "${") {
		return true
	}
	a, errA := resource.ParseQuantity(fmt.Sprint(built))
	b, errB := resource.ParseQuantity(fmt.Sprint(written))
	return built == nil || fmt.Sprint(built) == fmt.Sprint(written) || errA == nil && errB == nil && a.Cmp(b) == 0
}
