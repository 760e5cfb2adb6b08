// Package check gives offline the verdict that a cluster would give. It prepares each object as the API server does, makes
// what the object's controller would make of it, and puts all that before the real engines, loaded with a rendered bundle.
package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lockstep/lockstep/internal/diag"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/foreign"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/manifest/build"
	"github.com/lockstep/lockstep/internal/render"
)

// Options says how objects reach the cluster.
type Options struct {
	// Engine is cel, rego or both. The bundle must hold the CEL objects in any case: they tell which rules applied.
	Engine string
	// Namespace is that of an object that names none. It is empty if that is not known.
	Namespace string
	// User applies the objects. Their Pods are created by a controller.
	User   string
	Groups []string
	// Release names the LimitRange of a namespace that is in a tier.
	Release string
	// Render may be nil, and nothing is then shown as excused.
	Render Renderer
	// Culprits asks for those of each Result.
	Culprits bool
	// With holds policies that exist already, which judge too, and what they need.
	With []*manifest.Document
}

// Checker judges objects against one bundle.
type Checker struct {
	options  Options
	engines  engines
	mutators mutators
	user     authenticationv1.UserInfo
	decoder  *apiserver.Decoder
	// environment has the bundle's limitRanges, which are by namespace, and what a cluster has.
	environment apiserver.Environment
	limitRanges map[string][]*unstructured.Unstructured
	surroundings
	workloads   apiserver.Workloads
	definitions apiserver.Definitions
	kinds       []Kind
	named       []schema.GroupKind     // every kind that a rule names
	resources   []schema.GroupResource // what the rules see; either half may be "*"
	bundle      *render.Bundle
	old         map[identity][]*version
	unitNames   map[string]bool // of the new input
	namespaces  engine.Namespaces
	with        *foreign.Policies // nil without Options.With
	// unexcused judges by the same rules without their exceptions. alone has, by name, those with one exception.
	unexcused func() (engines, error)
	alone     map[string]func() (engines, error)
	now       time.Time // zero unless an exception or a kind ends
	before    *Checker  // see Since
}

// New loads the engines with a rendered bundle.
func New(ctx context.Context, bundle *render.Bundle, options Options) (*Checker, error) {
	c := &Checker{
		options: options, user: apiserver.User(options.User, options.Groups...), bundle: bundle, kinds: KindsIn(bundle.Rules),
		decoder: apiserver.NewDecoder(), workloads: apiserver.BuiltInWorkloads(), definitions: apiserver.Definitions{},
		namespaces: engine.Namespaces{}, surroundings: surroundings{unit: &build.Unit{Namespace: options.Namespace}},
	}
	for _, kind := range c.kinds {
		c.workloads.Add(kind.GroupKind, kind.Workload)
	}
	for _, rule := range bundle.Rules {
		for _, resource := range rule.Resources {
			if kind := (schema.GroupKind{Group: resource.KindGroup, Kind: resource.Kind}); !strings.Contains(resource.Resource, "/") && !slices.Contains(c.named, kind) {
				c.named = append(c.named, kind)
			}
		}
	}
	for _, object := range bundle.Unstructured() {
		c.watch(object)
	}
	c.installLimitRanges()
	if bundle.Synced {
		c.environment.Implied = c.impliedLimitRange
	}
	if slices.ContainsFunc(bundle.Exceptions, func(e render.Exception) bool { return !e.Ends.IsZero() }) ||
		slices.ContainsFunc(c.kinds, func(k Kind) bool { return k.Workload.Custom.Expires != nil }) {
		c.now = time.Now()
	}
	c.loadVariants(ctx)
	if err := c.loadWith(ctx); err != nil {
		return nil, err
	}
	var err error
	if c.mutators, err = c.newMutators(bundle.Mutators()); err != nil {
		return nil, err
	}
	c.engines, err = newEngines(ctx, bundle.Unstructured(), options.Engine, engine.WithNamespaces(c.namespaces))
	return c, err
}

// Target has objects prepared as a server of that release does, in place of the newest. It comes before any is read.
func (c *Checker) Target(release apiserver.Release) {
	for _, each := range c.checkers() {
		each.decoder.Release, each.environment.Release = release, release
	}
}

func (c *Checker) installLimitRanges() {
	c.limitRanges = map[string][]*unstructured.Unstructured{}
	for _, object := range c.bundle.Objects {
		if object.GetKind() == apiserver.LimitRange {
			limitRange := object.DeepCopy()
			c.learn(&c.environment, limitRange)
			c.limitRanges[object.GetNamespace()] = append(c.limitRanges[object.GetNamespace()], limitRange)
		}
	}
}

func (c *Checker) learn(into *apiserver.Environment, object *unstructured.Unstructured) {
	if !slices.ContainsFunc(c.decoder.Decode(object), apiserver.Problem.Refuses) {
		apiserver.Place(object, fallbackIn(c.unit))
		into.Add(object)
	}
}

// Run judges the units' objects on all cores, and emits the results in the units' order.
func (c *Checker) Run(ctx context.Context, units []*build.Unit, emit func(Result) error) error {
	emit = c.remarking(emit)
	named := map[string]bool{}
	var passed passedOver
	err := c.eachUnit(units, func(source manifest.Source) error {
		return manifest.Map(ctx, source, func(item manifest.Item) Result { return c.judgeNew(ctx, item) }, func(r Result) error {
			if passed.add(r.data); r.untiered && !named[r.Subject.Namespace] {
				named[r.Subject.Namespace] = true
				r.NotJudged = append(r.NotJudged, unknownTier(r.Subject))
			}
			r.Problems = append(r.Problems, r.pairing.claim()...)
			return emit(r)
		})
	})
	if err != nil || passed.count == 0 {
		return err
	}
	return emit(Result{Notes: diag.List{passed.note()}})
}

// eachUnit calls work with each unit as the current one.
func (c *Checker) eachUnit(units []*build.Unit, work func(manifest.Source) error) error {
	for _, u := range units {
		if u.Source == nil {
			continue
		}
		c.enter(u)
		if err := work(u.Source); err != nil {
			return err
		}
	}
	return nil
}

// passedOver counts the files with other data, of which a repository may have thousands.
type passedOver struct {
	count       int
	first, last string
}

func (p *passedOver) add(file string) {
	if file != "" && file != p.last {
		p.count, p.first, p.last = p.count+1, cmp.Or(p.first, file), file
	}
}

func (p *passedOver) note() diag.Error {
	note := diag.Error{Pos: diag.Pos{File: p.first}, Problem: "not a Kubernetes object, so it is skipped"}
	if p.count > 1 {
		note.Problem += fmt.Sprintf(", as is other data in %d files in all", p.count)
	}
	return note
}
