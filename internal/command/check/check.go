// Package check gives offline the verdict that a cluster would give. It prepares each object as the API server does, makes
// what the object's controller would make of it, and puts all that before the real engines, loaded with a rendered bundle.
package check

import (
	"context"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/apiserver"
	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/render"
)

// Options says how objects reach the cluster.
type Options struct {
	// Engine is cel, rego or both. The bundle must hold the CEL objects in any case: they tell which rules applied.
	Engine string
	// Namespace is that of an object that names none.
	Namespace string
	// User applies the objects. Their Pods are created by a controller.
	User   string
	Groups []string
}

// Result is the outcome for one item of the input.
type Result struct {
	// Subject is nil if the item is no object, or one that could not be judged.
	Subject    *Subject
	Violations []Violation
	// InScope says that some rule applied to the object, or to something that it makes.
	InScope bool
	// Update says that it was judged against an old version.
	Update bool
	// Adrift marks an object that is in no rule's scope, but might be in another namespace, and names none.
	Adrift bool

	Problems, Notes diag.List
	// NotJudged names what the files at hand are not enough to judge.
	NotJudged diag.List
	Progress  string
	// Effects come once, after the objects of a cluster.
	Effects *Effects

	pairing *pairing
}

// Subject is an object, and where it is written.
type Subject struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Violation is a validation that an object fails.
type Violation struct {
	Rule       string `json:"rule"`
	Validation string `json:"validation"`
	Action     string `json:"action"`
	Message    string `json:"message"`
	// Via is set if what fails is not the object but what follows from it: its Pod, Job, PersistentVolumeClaim or replacement.
	Via string `json:"via,omitempty"`
}

// Checker judges objects against one bundle.
type Checker struct {
	options     Options
	engines     engines
	user        authenticationv1.UserInfo
	decoder     *apiserver.Decoder
	environment apiserver.Environment
	workloads   apiserver.Workloads
	definitions apiserver.Definitions
	kinds       []Kind
	named       []schema.GroupKind     // every kind that a rule names
	resources   []schema.GroupResource // what the rules see; either half may be "*"
	bundle      *render.Bundle
	old         map[identity][]*version
}

// New loads the engines with a rendered bundle.
func New(ctx context.Context, bundle *render.Bundle, options Options) (*Checker, error) {
	c := &Checker{
		options: options, user: userOf(options), bundle: bundle, kinds: KindsIn(bundle.Rules),
		decoder: apiserver.NewDecoder(), workloads: apiserver.BuiltInWorkloads(), definitions: apiserver.Definitions{},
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
	var err error
	c.engines, err = newEngines(ctx, bundle.Unstructured(), options.Engine)
	return c, err
}

func (c *Checker) installLimitRanges() {
	for _, object := range c.bundle.Objects {
		if object.GetKind() == apiserver.LimitRange {
			c.learn(&c.environment, object.DeepCopy())
		}
	}
}

func (c *Checker) learn(into *apiserver.Environment, object *unstructured.Unstructured) {
	if !slices.ContainsFunc(c.decoder.Decode(object), apiserver.Problem.Refuses) {
		apiserver.Place(object, c.options.Namespace)
		into.Add(object)
	}
}

// Learnt lists the kinds that Learn takes.
func Learnt() []string {
	kinds := []string{apiserver.DefinitionKind}
	for _, kind := range apiserver.EnvironmentKinds() {
		kinds = append(kinds, kind.Kind)
	}
	return kinds
}

// Learn takes from a source the CRDs, LimitRanges and classes, which change the objects that Run judges. What is wrong with
// them is left for Run to report.
func (c *Checker) Learn(ctx context.Context, source manifest.Source) error {
	return manifest.Each(ctx, source, func(item manifest.Item) error {
		if d := item.Document; d != nil && apiserver.Recognize(d.Object) == nil {
			if c.definitions.Add(d.Object); slices.Contains(apiserver.EnvironmentKinds(), d.Object.GroupVersionKind()) {
				c.learn(&c.environment, d.Object)
			}
		}
		return nil
	})
}

// Run judges a source's objects on all cores, and emits the results in the source's order.
func (c *Checker) Run(ctx context.Context, source manifest.Source, emit func(Result) error) error {
	return manifest.Map(ctx, source, func(item manifest.Item) Result { return c.judge(ctx, item) }, func(r Result) error {
		r.Problems = append(r.Problems, r.pairing.claim()...)
		return emit(r)
	})
}
