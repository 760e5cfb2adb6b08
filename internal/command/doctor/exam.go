package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/feature"
	"github.com/lockstep/lockstep/internal/harness/probe"
	"github.com/lockstep/lockstep/internal/kube"
)

func engines() []string { return []string{"cel", "rego"} }

// exam is what is read from the cluster once, for all rules.
type exam struct {
	client   *kube.Client
	features *probe.Report
	plan     *Plan
	release  string
	// rendered is what the values render to, on both engines, and offline judges canaries by it.
	rendered []*unstructured.Unstructured
	offline  engine.Engine

	installed  map[string]*listing
	namespaces listing
	// labels has each namespace's.
	labels     map[string]map[string]string
	gatekeeper *gatekeeper
	groups     []metav1.APIGroup
	served     map[string][]servedResource
	workloads  *workloads
	// models are the Deployments that canaries may borrow from, by namespace.
	models map[string][]*unstructured.Unstructured
	// caller has no name if the server cannot say who that is.
	caller authenticationv1.UserInfo
	// answered has the engines that have refused a canary.
	answered map[string]bool
}

func newExam(ctx context.Context, client *kube.Client, features *probe.Report, plan *Plan) (*exam, error) {
	e := &exam{
		client: client, features: features, plan: plan, release: plan.release, workloads: newWorkloads(client, plan),
		served: map[string][]servedResource{}, models: map[string][]*unstructured.Unstructured{}, answered: map[string]bool{},
	}
	var err error
	if e.installed, err = listInstalled(ctx, client, features.PolicyVersion); err != nil {
		return nil, err
	}
	if e.release == "" {
		if e.release, err = findRelease(e.installed, plan.rules); err != nil {
			return nil, err
		}
	}
	if e.rendered, err = plan.render(e.release); err != nil {
		return nil, err
	}
	if err := e.namespaces.add(ctx, client, schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}, "", ""); err != nil {
		return nil, err
	}
	e.labels = map[string]map[string]string{}
	for _, namespace := range e.namespaces.objects {
		e.labels[namespace.GetName()] = namespace.GetLabels()
	}
	if e.offline, err = engine.NewCEL(slices.Concat(e.rendered, e.namespaces.objects)); err != nil {
		return nil, err
	}
	if e.gatekeeper, err = readGatekeeper(ctx, client, e.installed["rego"]); err != nil {
		return nil, err
	}
	e.caller, _ = client.User(ctx)
	return e, nil
}

// findings are gathered for one rule.
type findings struct {
	RuleReport
	// sound has the engines on which the rule is installed as rendered, and sees what it must.
	sound []string
	// hidden says that the caller may not read what is installed.
	hidden bool
	// broken says that something other than an engine's state keeps the rule from being enforced.
	broken bool
	// idle says that the values give the rule nothing to apply to.
	idle bool
	// guardMessages are those of the rule's guards in CRDs.
	guardMessages []string
}

func (f *findings) gap(format string, args ...any) {
	if gap := fmt.Sprintf(format, args...); !slices.Contains(f.Gaps, gap) {
		f.Gaps = append(f.Gaps, gap)
	}
}

func (f *findings) checked(format string, args ...any) {
	f.Checked = append(f.Checked, fmt.Sprintf(format, args...))
}

func (e *exam) examine(ctx context.Context, r rule) (*findings, error) {
	f := &findings{RuleReport: RuleReport{Rule: r.Name, Policy: r.Policy, Action: r.Action, Engines: []string{}, Checked: []string{}, Gaps: []string{}}}
	if f.idle = len(e.ofRule(e.rendered, r.Name, "cel")) == 0; f.idle {
		f.gap("no namespace: the rule matches no namespace, so there is nothing to enforce")
	}
	needs, err := e.needs(ctx, r, f)
	if err != nil {
		return nil, err
	}
	e.checkFeatures(r, f)
	e.checkStandard(r, f)
	namespaces := e.checkNamespaces(r, f)
	for _, name := range engines() {
		e.checkEngine(r, name, needs, f)
	}
	installedOn := strings.Join(f.Engines, " and ")
	if err := e.checkGuards(ctx, r, f); err != nil {
		return nil, err
	}
	switch {
	case f.idle:
	case len(f.Engines) == 0 && !f.hidden:
		if err = e.proveStatic(ctx, r, namespaces, needs, f); len(f.Engines) == 0 {
			f.gap("not installed: release %s does not have this rule on either engine", e.release)
		}
	case !f.broken:
		if len(f.Engines) > 0 && e.plan.engine != "auto" && !f.hidden && installedOn != strings.Replace(e.plan.engine, "both", "cel and rego", 1) {
			f.gap("different from the values: they say engine %s, but the rule is installed on %s", e.plan.engine, strings.Join(f.Engines, " and "))
		}
		err = e.prove(ctx, r, namespaces, needs, f)
	}
	if r.Action != engine.Deny {
		f.gap("not blocking: the action is %s, so violations are admitted", r.Action)
	}
	return f, err
}

func (e *exam) engineFeature(name string) probe.Answer {
	return e.features.Get(map[string]string{"cel": feature.AdmissionPolicy, "rego": feature.Gatekeeper, inCRD: feature.CRDValidationRules}[name])
}

func (e *exam) checkEngine(r rule, name string, needs []need, f *findings) {
	installed := e.installed[name]
	objects := e.ofRule(installed.objects, r.Name, name)
	if len(objects) > 0 {
		f.Engines = append(f.Engines, name)
	}
	if installed.forbidden != "" {
		f.hidden = true
		f.gap("not checked: what is installed on %s, because you may not %s", name, installed.forbidden)
		return
	}
	if len(objects) == 0 {
		return
	}
	drift := e.drift(r, name)
	for _, gap := range drift {
		f.gap("%s", gap)
	}
	sound := len(drift) == 0
	if sound {
		f.checked("installed on %s, as the values render", name)
	}
	if answer := e.engineFeature(name); answer.No() {
		sound = false
		f.gap("engine not enforcing: %s: %s", answer.Name, cmp.Or(answer.Note, "not served"))
	}
	covered := slices.DeleteFunc(slices.Clone(e.namespaces.objects), func(o *unstructured.Unstructured) bool { return !e.covers(r, o.GetName()) })
	if name == "rego" && !e.gatekeeper.check(r, objects, needs, covered, f) {
		sound = false
	}
	if sound {
		f.sound = append(f.sound, name)
	}
}

func (e *exam) checkFeatures(r rule, f *findings) {
	for _, name := range r.Features {
		if e.features.Get(name).No() {
			f.gap("missing feature: the cluster lacks %s, which the policy needs", name)
		}
	}
}

// checkNamespaces returns the rule's namespaces that exist: first -n, last those that Gatekeeper passes over.
func (e *exam) checkNamespaces(r rule, f *findings) []string {
	if len(r.Exempt.Namespaces) > 0 {
		f.gap("exempt namespace: the values exempt %s", some(r.Exempt.Namespaces))
	}
	var names []string
	if e.namespaces.forbidden != "" {
		names = slices.Clone(r.Namespaces)
		if r.Everywhere && e.covers(r, e.client.Namespace) {
			names = []string{e.client.Namespace}
		}
	}
	exists := map[string]bool{}
	var ignored []string
	for _, namespace := range e.namespaces.objects {
		name := namespace.GetName()
		exists[name] = true
		switch {
		case !e.covers(r, name), namespace.GetDeletionTimestamp() != nil:
		case e.gatekeeper.ignores(namespace) != "":
			ignored = append(ignored, name)
		default:
			names = append(names, name)
		}
	}
	if missing := slices.DeleteFunc(slices.Clone(r.Namespaces), func(name string) bool { return exists[name] }); len(missing) > 0 && e.namespaces.forbidden == "" {
		f.gap("missing namespace: the values name %s, which the cluster does not have", some(missing))
	}
	if i := slices.Index(names, e.client.Namespace); i > 0 {
		names[0], names[i] = names[i], names[0]
	}
	return append(names, ignored...)
}

// conclude decides. A rule is enforced only if something shows it: its own canaries, or else sound objects on an engine
// that is seen to work.
func (e *exam) conclude(f *findings) RuleReport {
	switch {
	case f.broken:
	case f.idle:
		f.Enforced = len(f.Engines) == 0
	case f.Proved:
		f.Enforced = len(f.sound) > 0 || f.hidden && len(f.Engines) == 0
	case len(f.sound) > 0:
		for _, name := range f.sound {
			if answer := e.engineFeature(name); e.answered[name] || answer.Yes() && answer.Source != probe.Discovery && answer.Source != probe.Version {
				f.Enforced = true
				f.checked("the %s engine is enforcing", name)
			}
		}
		if !f.Enforced {
			f.gap("not checked: nothing that you may see shows that the engine is enforcing")
		}
	}
	return f.RuleReport
}
