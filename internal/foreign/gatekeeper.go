package foreign

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/frameworks/constraint/pkg/apis/constraints"
	celschema "github.com/open-policy-agent/gatekeeper/v3/pkg/drivers/k8scel/schema"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/match"
	gatekeeper "github.com/open-policy-agent/gatekeeper/v3/pkg/util"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/manifest"
)

type constraint struct {
	constraintFields
	readsNamespace bool
}

// constraintFields are those that all kinds of Constraint share.
type constraintFields struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            struct {
		Match                    match.Match                           `json:"match"`
		Parameters               any                                   `json:"parameters"`
		EnforcementAction        string                                `json:"enforcementAction"`
		ScopedEnforcementActions []constraints.ScopedEnforcementAction `json:"scopedEnforcementActions"`
	} `json:"spec"`
	Status any `json:"status"`
}

func (p *Policies) loadGatekeeper(ctx context.Context, in *input, preferRego bool) {
	templates, needsOf := map[string]*manifest.Document{}, map[string]*needs{}
	var kinds []string
	for _, doc := range in.templates {
		kind, _, _ := unstructured.NestedString(doc.Object.Object, "spec", "crd", "spec", "names", "kind")
		templates[kind], kinds = doc, append(kinds, kind)
	}
	objects, source, readsInventory := objectsOf(in.templates), map[*unstructured.Unstructured]*manifest.Document{}, false
	for _, doc := range slices.Concat(in.templates, in.others) {
		source[doc.Object] = doc
	}
	for _, doc := range in.constraints {
		kind, c := doc.Object.GetKind(), constraint{}
		if templates[kind] == nil {
			in.errs.Add(doc.Locate("kind"), "no ConstraintTemplate among the files of --with defines the kind "+kind, diag.Suggest(kind, kinds))
			continue
		}
		if needsOf[kind] == nil {
			needsOf[kind] = in.needsOf(templates[kind], preferRego)
		}
		if !decode(in, doc, &c.constraintFields) {
			continue
		}
		c.readsNamespace = needsOf[kind].namespace || readsLabels(c.Spec.Match.NamespaceSelector)
		object := c.atTheWebhook(in, doc)
		objects, source[object], p.constraints = append(objects, object), doc, append(p.constraints, c)
		readsInventory = readsInventory || len(needsOf[kind].inventory) > 0
	}
	if len(in.errs) > 0 || len(p.constraints) == 0 {
		return
	}
	var err error
	p.gatekeeper, err = engine.NewRego(ctx, objects, engine.WithCELDriver(!preferRego), engine.WithNamespaces(p.namespaces))
	for _, doc := range in.others {
		if err == nil && readsInventory && isInventory(doc) {
			err, in.used[doc] = p.gatekeeper.AddInventory(ctx, doc.Object), true
		}
	}
	if fault, ok := errors.AsType[engine.ObjectError](err); ok {
		in.errs.Add(source[fault.Object].Pos, err.Error(), "")
	} else {
		in.errs.Merge(err)
	}
}

// atTheWebhook gives the Constraint with one action for all its enforcement points. The engine plays only the webhook, which
// would pass what a generated ValidatingAdmissionPolicy refuses, or an audit finds.
func (c constraint) atTheWebhook(in *input, doc *manifest.Document) *unstructured.Unstructured {
	strength := []string{string(gatekeeper.Dryrun), string(gatekeeper.Warn), string(gatekeeper.Deny)}
	known := func(action string, path ...string) int {
		if !slices.Contains(strength, action) {
			in.errs.Add(doc.Locate(path...), fmt.Sprintf("%s: Gatekeeper does nothing for the action %q", describe(doc), action), diag.Suggest(action, strength))
		}
		return slices.Index(strength, action)
	}
	if action := c.Spec.EnforcementAction; action != string(gatekeeper.Scoped) {
		if action != "" {
			known(action, "spec", "enforcementAction")
		}
		return doc.Object
	}
	strongest := 0
	for _, scoped := range c.Spec.ScopedEnforcementActions {
		rank := known(scoped.Action, "spec", "scopedEnforcementActions")
		if slices.ContainsFunc(scoped.EnforcementPoints, func(point constraints.EnforcementPoint) bool {
			return point.Name != gatekeeper.AuditEnforcementPoint && point.Name != gatekeeper.GatorEnforcementPoint
		}) {
			strongest = max(strongest, rank)
		}
	}
	object := doc.Object.DeepCopy()
	if spec, ok := object.Object["spec"].(map[string]any); ok {
		spec["enforcementAction"] = strength[strongest]
		delete(spec, "scopedEnforcementActions")
	}
	return object
}

// kinds lists what the Constraint matches. Either half may be "*".
func (c constraint) kinds() []schema.GroupKind {
	orAny := func(names []string) []string {
		if len(names) == 0 {
			return []string{"*"}
		}
		return names
	}
	selectors := c.Spec.Match.Kinds
	if len(selectors) == 0 {
		selectors = []match.Kinds{{}}
	}
	var all []schema.GroupKind
	for _, selector := range selectors {
		for _, group := range orAny(selector.APIGroups) {
			for _, kind := range orAny(selector.Kinds) {
				all = append(all, schema.GroupKind{Group: group, Kind: kind})
			}
		}
	}
	return all
}

// isInventory leaves out Gatekeeper's own configuration and mutators, which have no effect here.
func isInventory(doc *manifest.Document) bool {
	return !strings.HasSuffix(doc.Object.GroupVersionKind().Group, ".gatekeeper.sh")
}

// needsOf refuses a template that needs what is not at hand.
func (in *input) needsOf(doc *manifest.Document, preferRego bool) *needs {
	n := &needs{}
	template, err := engine.DecodeTemplate(doc.Object)
	if err != nil {
		in.errs.Add(doc.Pos, err.Error(), "")
		return n
	}
	sources := regoOf(template)
	if celschema.HasCELEngine(template) && (!preferRego || len(sources) == 0) {
		sources = nil
		n.readCEL(template)
	}
	for _, source := range sources {
		if err := n.readRego(source); err != nil {
			in.errs.Add(doc.Pos, describe(doc)+": "+err.Error(), "")
		}
	}
	for _, builtin := range n.network {
		in.errs.Add(doc.Pos, fmt.Sprintf("%s calls %s, which can need a network, and check uses none", describe(doc), builtin), "leave its Constraints out of --with")
	}
	for _, kind := range n.inventory {
		given := slices.ContainsFunc(in.others, func(other *manifest.Document) bool {
			return other.Object.GetKind() == kind || kind == anyKind && isInventory(other) && !isNamespace(other) && !in.used[other]
		})
		if !given {
			in.errs.Add(doc.Pos, fmt.Sprintf("%s reads data.inventory, and no %s is given for it", describe(doc), kind),
				"give the cluster's with --with, as `kubectl get -o yaml` prints them")
		}
	}
	return n
}
