package apiserver

import "iter"

// at returns the object at a path, or nil. Reading from nil is safe, so a missing parent needs no test.
func at(o object, path ...string) object {
	for _, key := range path {
		o, _ = o[key].(object)
	}
	return o
}

// ensure is at, but creates what is missing.
func ensure(o object, path ...string) object {
	for _, key := range path {
		next, ok := o[key].(object)
		if !ok {
			next = object{}
			o[key] = next
		}
		o = next
	}
	return o
}

// each yields the objects in the lists under the given keys.
func each(o object, keys ...string) iter.Seq[object] {
	return func(yield func(object) bool) {
		for _, key := range keys {
			items, _ := o[key].([]any)
			for _, item := range items {
				if member, ok := item.(object); ok && !yield(member) {
					return
				}
			}
		}
	}
}

func containers(podSpec object) iter.Seq[object] {
	return each(podSpec, "containers", "initContainers")
}

// fill sets a field that is unset, and returns the field's value.
func fill(o object, key string, value any) any {
	if current := o[key]; current != nil && current != "" {
		return current
	}
	o[key] = value
	return value
}

// fillFrom adds to the map o[key] the entries that it lacks.
func fillFrom(o object, key string, entries object) {
	if len(entries) == 0 {
		return
	}
	target := ensure(o, key)
	for name, value := range entries {
		if _, set := target[name]; !set {
			target[name] = value
		}
	}
}

func appendTo(o object, key string, item any) {
	items, _ := o[key].([]any)
	o[key] = append(items, item)
}
