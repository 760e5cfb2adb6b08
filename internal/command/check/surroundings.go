package check

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/build"
)

const namespaceKind = "Namespace"

// surroundings are the Namespaces, LimitRanges and classes of an input. A repository may describe several clusters, so each
// unit has its own first, and then those that the nearest other units agree on.
type surroundings struct {
	declared map[topic][]*declaration
	classes  []topic
	referred referred
	// contested are the namespaces that units describe differently.
	contested []string

	// unit is the one that is being judged. The rest is worked out for it.
	unit *build.Unit
	// doubts says, by namespace, why its tier is not known.
	doubts map[string]string
	worlds *sync.Map // by namespace
}

// topic is a Namespace, a class, or all the LimitRanges of the namespace with that name.
type topic struct{ kind, name string }

func (t topic) String() string {
	if t.kind == apiserver.LimitRange {
		return "the LimitRanges of namespace " + t.name
	}
	return "the " + t.kind + " " + t.name
}

// declaration is what one unit says on a topic.
type declaration struct {
	unit    *build.Unit
	pos     diag.Pos
	objects map[string]*unstructured.Unstructured // by name
}

// world is one way that the surroundings of a namespace may be. All but the first say why they may.
type world struct {
	*apiserver.Environment
	doubt string
}

// Learnt lists the kinds that Learn takes.
func (c *Checker) Learnt() []string {
	kinds := append(c.referableKinds(), apiserver.DefinitionKind, namespaceKind)
	for _, kind := range apiserver.EnvironmentKinds() {
		kinds = append(kinds, kind.Kind)
	}
	return kinds
}

// Learn takes from the units the CRDs, Namespaces, LimitRanges and classes, which change the objects that Run judges. What is
// wrong with them is left for Run to report.
func (c *Checker) Learn(units []*build.Unit) {
	for _, each := range c.checkers() {
		each.declared, each.unitNames = map[topic][]*declaration{}, map[string]bool{}
		for _, u := range units {
			each.unitNames[u.Name] = true
			for _, d := range u.Surroundings {
				each.declare(u, d)
			}
		}
		for about, all := range each.declared {
			if about.kind == namespaceKind && slices.ContainsFunc(all, func(d *declaration) bool { return !each.agree(about, d, all[0]) }) {
				each.contested = append(each.contested, about.name)
			}
		}
	}
}

func (c *Checker) declare(u *build.Unit, d *manifest.Document) {
	object := d.Object
	if apiserver.Recognize(object) != nil {
		return
	}
	if c.learnReferable(u, object) {
		return
	}
	about := topic{object.GetKind(), object.GetName()}
	switch c.definitions.Add(object); {
	case object.GetKind() == namespaceKind && object.GetAPIVersion() == "v1":
		if c.namespaces.Add(object) != nil {
			return // so that its tier counts as unknown
		}
	case !slices.Contains(apiserver.EnvironmentKinds(), object.GroupVersionKind()), slices.ContainsFunc(c.decoder.Decode(object), apiserver.Problem.Refuses):
		return
	case about.kind == apiserver.LimitRange:
		apiserver.Place(object, fallbackIn(u))
		about.name = object.GetNamespace()
	case c.declared[about] == nil:
		c.classes = append(c.classes, about)
	}
	all := c.declared[about]
	if last := len(all) - 1; last >= 0 && all[last].unit == u && all[last].objects[object.GetName()] == nil {
		all[last].objects[object.GetName()] = object
	} else {
		c.declared[about] = append(all, &declaration{u, d.Pos, map[string]*unstructured.Unstructured{object.GetName(): object}})
	}
}

// agree compares only what can change a verdict. The values' rules see no more of a Namespace than its tier.
func (c *Checker) agree(about topic, a, b *declaration) bool {
	return maps.EqualFunc(a.objects, b.objects, func(a, b *unstructured.Unstructured) bool {
		if about.kind != namespaceKind {
			return reflect.DeepEqual(a.Object, b.Object)
		}
		if c.with != nil {
			return maps.Equal(a.GetLabels(), b.GetLabels()) && maps.Equal(a.GetAnnotations(), b.GetAnnotations())
		}
		return c.bundle.Namespace(about.name, a.GetLabels()).Tier == c.bundle.Namespace(about.name, b.GetLabels()).Tier
	})
}

// nearest gives the different things that the units nearest to the current one say on a topic.
func (c *Checker) nearest(about topic) (versions []*declaration) {
	least := build.Unrelated
	for _, d := range c.declared[about] {
		least = min(least, c.unit.Distance(d.unit))
	}
	for _, d := range c.declared[about] {
		if c.unit.Distance(d.unit) > least || least == build.Unrelated && about.kind == apiserver.LimitRange && c.isRival(d.unit, about.name) {
			continue
		}
		if !slices.ContainsFunc(versions, func(known *declaration) bool { return c.agree(about, known, d) }) {
			versions = append(versions, d)
		}
	}
	return versions
}

// isRival reports whether a unit makes a namespace that the current unit makes too, as overlays for two clusters do.
func (c *Checker) isRival(other *build.Unit, namespace string) bool {
	makers := c.declared[topic{namespaceKind, namespace}]
	return slices.ContainsFunc(makers, func(d *declaration) bool { return d.unit == other }) &&
		slices.ContainsFunc(makers, func(d *declaration) bool { return c.unit.Distance(d.unit) < build.Unrelated })
}

// enter makes a unit the current one. Nothing may be judged meanwhile, since the engines share the Namespaces.
func (c *Checker) enter(u *build.Unit) {
	for _, each := range c.checkers() {
		each.unit, each.doubts, each.worlds = u, map[string]string{}, &sync.Map{}
		for _, name := range each.contested {
			about := topic{namespaceKind, name}
			versions := each.nearest(about)
			if each.learnNamespace(versions[0].objects[name]); len(versions) > 1 {
				each.doubts[name] = disagreement(about, versions[0], versions[1])
			}
		}
	}
}

func disagreement(about topic, a, b *declaration) string {
	return fmt.Sprintf("%s, on which %s and %s disagree", about, a.pos.File, b.pos.File)
}

// worldsOf gives the surroundings of a namespace, and one more for each other version of something in them.
func (c *Checker) worldsOf(namespace string) []world {
	topics := append([]topic{{apiserver.LimitRange, namespace}}, c.classes...)
	if len(c.declared[topics[0]])+len(c.classes) == 0 {
		return []world{{Environment: &c.environment}}
	}
	if known, found := c.worlds.Load(namespace); found {
		return known.([]world)
	}
	versions := map[topic][]*declaration{}
	for _, about := range topics {
		versions[about] = c.nearest(about)
	}
	with := func(chosen topic, version int) *apiserver.Environment {
		environment := &apiserver.Environment{Release: c.environment.Release, Implied: c.environment.Implied}
		for _, limitRange := range c.limitRanges[namespace] {
			environment.Add(limitRange)
		}
		for _, about := range topics {
			all := versions[about]
			if about == chosen {
				all = all[version:]
			}
			for _, d := range all[:min(len(all), 1)] {
				for _, object := range d.objects {
					environment.Add(object)
				}
			}
		}
		return environment
	}
	worlds := []world{{Environment: with(topic{}, 0)}}
	for _, about := range topics {
		for i := 1; i < len(versions[about]); i++ {
			worlds = append(worlds, world{with(about, i), disagreement(about, versions[about][0], versions[about][i])})
		}
	}
	c.worlds.Store(namespace, worlds)
	return worlds
}

// admit gives a Pod or a claim what its surroundings add, and notes a doubt if another version of those would add something else.
func (t *trial) admit(object *unstructured.Unstructured) {
	worlds := t.worldsOf(object.GetNamespace())
	var others []*unstructured.Unstructured
	for _, w := range worlds[1:] {
		others = append(others, object.DeepCopy())
		w.Admit(others[len(others)-1])
	}
	worlds[0].Admit(object)
	for i, other := range others {
		if !reflect.DeepEqual(other.Object, object.Object) {
			t.doubt = worlds[i+1].doubt
		}
	}
}

// heedDoubt withdraws a verdict that hangs on something about which the input disagrees.
func (t *trial) heedDoubt(object *unstructured.Unstructured) {
	doubt := t.doubts[object.GetNamespace()]
	if doubt == "" || t.with == nil && t.limitedRule(object) == "" {
		if doubt = t.doubt; !t.InScope {
			return
		}
	}
	if doubt != "" {
		t.withdraw(t.document.Error(nil, t.about()+" depends on "+doubt, "deploy that together with it, or check one cluster's files at a time"))
	}
}
