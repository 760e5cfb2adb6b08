package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/render"
)

// maxDefaultsProofs bounds the dry runs, of which each different set of podDefaults needs one.
const maxDefaultsProofs = 50

// defaultsFindings are about the podDefaults. A fault fails the release, and a gap does not.
type defaultsFindings struct{ checked, gaps, faults []string }

// examinePodDefaults compares the installed mutators with the rendered ones, and sends a Pod that leaves the defaults out.
func (e *exam) examinePodDefaults(ctx context.Context, report *Report) error {
	bundle := e.plan.bundle
	if len(bundle.Mutators()) == 0 {
		return nil
	}
	f := &defaultsFindings{}
	if bundle.Create.PodDefaults == render.SetByChart {
		if err := e.compareMutators(ctx, f); err != nil {
			return err
		}
	}
	mutators, err := engine.NewMutators(slices.Concat(bundle.Mutators(), e.namespaces.objects))
	if err != nil {
		return err
	}
	proved := map[string]bool{}
	for _, namespace := range e.defaultedNamespaces() {
		text, _ := json.Marshal(namespace.PodDefaults) // it has no value that JSON lacks
		if set := fmt.Sprint(namespace.Tier, namespace.By, string(text)); !proved[set] {
			if proved[set] = true; len(proved) > maxDefaultsProofs {
				f.gaps = append(f.gaps, fmt.Sprintf("not proved: the podDefaults beyond the first %d different sets", maxDefaultsProofs))
				break
			}
			if err := e.provePodDefaults(ctx, mutators[0], namespace.Name, f); err != nil {
				return err
			}
		}
	}
	if len(proved) == 0 {
		f.gaps = append(f.gaps, "not proved: the podDefaults, because no namespace that you can see has any")
	}
	report.PodDefaults, report.Faults = f.checked, append(report.Faults, f.faults...)
	report.Gaps = slices.Concat(report.Gaps, f.faults, f.gaps)
	return nil
}

func (e *exam) defaultedNamespaces() []render.Namespace {
	all := []render.Namespace{e.place(e.client.Namespace)}
	if e.namespaces.forbidden == "" {
		all = nil
		for _, namespace := range e.namespaces.objects {
			if namespace.GetDeletionTimestamp() == nil {
				all = append(all, e.place(namespace.GetName()))
			}
		}
	}
	return slices.DeleteFunc(all, func(namespace render.Namespace) bool { return namespace.PodDefaults == nil })
}

func (e *exam) compareMutators(ctx context.Context, f *defaultsFindings) error {
	var installed listing
	for _, resource := range chartmeta.MutatorResources() {
		// The first version that has any is enough: each shows the same objects.
		for _, version := range []string{"v1", "v1beta1"} {
			before := len(installed.objects)
			if err := installed.add(ctx, e.client, resource.WithVersion(version), "", chartmeta.TierLabel); err != nil {
				return err
			}
			if len(installed.objects) > before {
				break
			}
		}
	}
	if installed.forbidden != "" {
		f.gaps = append(f.gaps, "not checked: the installed podDefaults, because you may not "+installed.forbidden)
		return nil
	}
	installed.objects = slices.DeleteFunc(installed.objects, func(o *unstructured.Unstructured) bool { return !chartmeta.IsMutatorOf(o, e.release) })
	if len(installed.objects) == 0 {
		f.faults = append(f.faults, "not installed: the podDefaults; install these values")
		return nil
	}

	group := installed.objects[0].GroupVersionKind().Group
	rendered := listing{objects: slices.DeleteFunc(slices.Clone(e.rendered), func(o *unstructured.Unstructured) bool {
		return !chartmeta.IsMutator(o.GroupVersionKind()) || o.GroupVersionKind().Group != group
	})}
	var drift []string
	for _, want := range rendered.objects {
		if got := installed.find(want); got == nil {
			drift = append(drift, identity(want)+" is missing")
		} else if d := difference(want, got); d != "" {
			drift = append(drift, fmt.Sprintf("in %s, %s", identity(want), d))
		}
	}
	for _, got := range installed.objects {
		if rendered.find(got) == nil {
			drift = append(drift, identity(got)+" is left over")
		}
	}
	if drift != nil {
		f.faults = append(f.faults, "different from the values: the podDefaults: "+some(drift))
	} else {
		f.checked = append(f.checked, "installed as the values render")
	}
	if group == chartmeta.MutatorGroup {
		return e.checkMutatingWebhook(ctx, installed.objects, f)
	}
	return nil
}

// checkMutatingWebhook finds what keeps Gatekeeper from giving the defaults to all that is new, and to nothing else.
func (e *exam) checkMutatingWebhook(ctx context.Context, mutators []*unstructured.Unstructured, f *defaultsFindings) error {
	forContainers, onUpdates := false, false
	for _, mutator := range mutators {
		location, _, _ := unstructured.NestedString(mutator.Object, "spec", "location")
		applyTo, _, _ := unstructured.NestedSlice(mutator.Object, "spec", "applyTo")
		forContainers = forContainers || strings.HasPrefix(location, "spec.containers")
		onUpdates = onUpdates || slices.ContainsFunc(applyTo, func(item any) bool { kinds, _ := item.(map[string]any); return kinds["operations"] == nil })
	}
	if onUpdates {
		f.faults = append(f.faults, "harmful: Gatekeeper applies the podDefaults to updates too, so an older Pod cannot lose its finalizer; upgrade it to 3.23 or later, and install again")
	}
	var configurations listing
	if err := configurations.add(ctx, e.client, admissionregistrationv1.SchemeGroupVersion.WithResource("mutatingwebhookconfigurations"), "", ""); err != nil {
		return err
	}
	var own map[string]any
	for _, configuration := range configurations.objects {
		webhooks, _, _ := unstructured.NestedSlice(configuration.Object, "webhooks")
		for _, item := range webhooks {
			if webhook, _ := item.(map[string]any); webhook["name"] == "mutation.gatekeeper.sh" {
				own = webhook
			}
		}
	}
	switch {
	case configurations.forbidden != "":
		f.gaps = append(f.gaps, "not checked: Gatekeeper's mutating webhook, because you may not "+configurations.forbidden)
	case own == nil:
		f.faults = append(f.faults, "no webhook: the API server does not call Gatekeeper's mutators; install Gatekeeper with disableMutation=false")
	case forContainers && own["reinvocationPolicy"] != string(admissionregistrationv1.IfNeededReinvocationPolicy):
		f.gaps = append(f.gaps, "injected sidecars: a container that a later webhook adds gets no podDefaults; install Gatekeeper with mutatingWebhookReinvocationPolicy=IfNeeded")
	}
	return nil
}
