package apiserver

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The kinds that an Environment holds.
const (
	LimitRange    = "LimitRange"
	PriorityClass = "PriorityClass"
	RuntimeClass  = "RuntimeClass"
	StorageClass  = "StorageClass"
)

// EnvironmentKinds lists the kinds that change the Pods and claims created after them.
func EnvironmentKinds() []schema.GroupVersionKind {
	return []schema.GroupVersionKind{
		{Version: "v1", Kind: LimitRange},
		{Group: "scheduling.k8s.io", Version: "v1", Kind: PriorityClass},
		{Group: "node.k8s.io", Version: "v1", Kind: RuntimeClass},
		{Group: "storage.k8s.io", Version: "v1", Kind: StorageClass},
	}
}

// Environment is what the mutating plugins look up. The zero value is an empty cluster.
type Environment struct {
	Release Release
	// Implied, if set, gives a LimitRange that a namespace has although none of that name was added.
	Implied func(namespace string) (ContainerDefaults, bool)

	defaults        map[string][]ContainerDefaults // by namespace, sorted by name
	runtimeClasses  map[string]object
	priorityClasses []class
	storageClasses  []class
}

// class is a PriorityClass or StorageClass. Of several that claim to be the default, the lowest rank wins.
type class struct {
	name      string
	isDefault bool
	rank      int64
}

// Add takes in a decoded object, in place of an earlier one of the same name. It ignores other kinds.
func (e *Environment) Add(u *unstructured.Unstructured) {
	if !slices.Contains(EnvironmentKinds(), u.GroupVersionKind()) {
		return
	}
	if e.defaults == nil {
		e.defaults, e.runtimeClasses = map[string][]ContainerDefaults{}, map[string]object{}
	}
	name := u.GetName()
	switch u.GetKind() {
	case LimitRange:
		all := slices.DeleteFunc(e.defaults[u.GetNamespace()], func(d ContainerDefaults) bool { return d.Name == name })
		all = append(all, DefaultsOf(u))
		slices.SortFunc(all, func(a, b ContainerDefaults) int { return cmp.Compare(a.Name, b.Name) })
		e.defaults[u.GetNamespace()] = all
	case RuntimeClass:
		e.runtimeClasses[name] = u.Object
	case PriorityClass:
		value, _ := u.Object["value"].(int64)
		e.priorityClasses = withClass(e.priorityClasses, class{name, u.Object["globalDefault"] == true, value})
	case StorageClass:
		marks := u.GetAnnotations()
		isDefault := marks["storageclass.kubernetes.io/is-default-class"] == "true" ||
			marks["storageclass.beta.kubernetes.io/is-default-class"] == "true"
		// The newest wins, and one that has yet to be created is the newest.
		rank := int64(-1 << 62)
		if created := u.GetCreationTimestamp(); !created.IsZero() {
			rank = -created.Unix()
		}
		e.storageClasses = withClass(e.storageClasses, class{name, isDefault, rank})
	}
}

func withClass(classes []class, c class) []class {
	classes = append(slices.DeleteFunc(classes, func(old class) bool { return old.name == c.name }), c)
	slices.SortFunc(classes, func(a, b class) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.name, b.name)) })
	return classes
}

func defaultClass(classes []class) (string, bool) {
	for _, c := range classes {
		if c.isDefault {
			return c.name, true
		}
	}
	return "", false
}

// ContainerDefaults returns the defaults of a namespace's LimitRanges, by name.
func (e *Environment) ContainerDefaults(namespace string) []ContainerDefaults {
	all := e.defaults[namespace]
	if e.Implied == nil {
		return all
	}
	implied, found := e.Implied(namespace)
	i, added := slices.BinarySearchFunc(all, implied.Name, func(d ContainerDefaults, name string) int { return cmp.Compare(d.Name, name) })
	if !found || added {
		return all
	}
	return slices.Insert(slices.Clone(all), i, implied)
}

// DefaultPriorityClass returns the class of a Pod that names none.
func (e *Environment) DefaultPriorityClass() (string, bool) { return defaultClass(e.priorityClasses) }

// DefaultStorageClass returns the class of a claim that names none.
func (e *Environment) DefaultStorageClass() (string, bool) { return defaultClass(e.storageClasses) }

// HasClass reports whether a PriorityClass, RuntimeClass or StorageClass is known.
func (e *Environment) HasClass(kind, name string) bool {
	named := func(c class) bool { return c.name == name }
	switch kind {
	case PriorityClass:
		return slices.ContainsFunc(e.priorityClasses, named)
	case StorageClass:
		return slices.ContainsFunc(e.storageClasses, named)
	default:
		return e.runtimeClasses[name] != nil
	}
}
