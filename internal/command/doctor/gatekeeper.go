package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/wildcard"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/lockstep/lockstep/internal/kube"
)

const webhookName = "validation.gatekeeper.sh"

// gatekeeper is what decides which requests Gatekeeper judges, beside the Constraints.
type gatekeeper struct {
	webhooks []admissionregistrationv1.ValidatingWebhook
	// excluded are the namespaces that its Config takes from the webhook.
	excluded                            []wildcard.Wildcard
	webhooksForbidden, configsForbidden string
	audit                               audit
}

type gatekeeperConfig struct {
	Spec struct {
		Match []struct {
			Processes          []string            `json:"processes"`
			ExcludedNamespaces []wildcard.Wildcard `json:"excludedNamespaces"`
		} `json:"match"`
	} `json:"spec"`
}

// readGatekeeper reads nothing where no rule can be on Gatekeeper.
func readGatekeeper(ctx context.Context, client *kube.Client, constraints *listing) (*gatekeeper, error) {
	g := &gatekeeper{}
	if len(constraints.objects) == 0 {
		return g, nil
	}
	var err error
	if g.audit, err = readAudit(ctx, client); err != nil {
		return nil, err
	}
	var webhooks, configs listing
	if err := webhooks.add(ctx, client, admissionregistrationv1.SchemeGroupVersion.WithResource("validatingwebhookconfigurations"), "", ""); err != nil {
		return nil, err
	}
	if err := configs.add(ctx, client, schema.GroupVersionResource{Group: "config.gatekeeper.sh", Version: "v1alpha1", Resource: "configs"}, "", ""); err != nil {
		return nil, err
	}
	g.webhooksForbidden, g.configsForbidden = webhooks.forbidden, configs.forbidden
	for _, o := range webhooks.objects {
		var configuration admissionregistrationv1.ValidatingWebhookConfiguration
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &configuration); err != nil {
			return nil, fmt.Errorf("%s: %w", identity(o), err)
		}
		for _, webhook := range configuration.Webhooks {
			if webhook.Name == webhookName {
				g.webhooks = append(g.webhooks, webhook)
			}
		}
	}
	for _, o := range configs.objects {
		var config gatekeeperConfig
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &config); err != nil {
			return nil, fmt.Errorf("%s: %w", identity(o), err)
		}
		for _, match := range config.Spec.Match {
			if o.GetName() == "config" && (slices.Contains(match.Processes, "*") || slices.Contains(match.Processes, "webhook")) {
				g.excluded = append(g.excluded, match.ExcludedNamespaces...)
			}
		}
	}
	return g, nil
}

// ignores names the setting by which Gatekeeper passes over a namespace, or gives "".
func (g *gatekeeper) ignores(namespace *unstructured.Unstructured) string {
	if slices.ContainsFunc(g.excluded, func(w wildcard.Wildcard) bool { return w.Matches(namespace.GetName()) }) {
		return "Config"
	}
	for _, webhook := range g.webhooks {
		selector, err := metav1.LabelSelectorAsSelector(webhook.NamespaceSelector)
		if err == nil && selector.Matches(labels.Set(namespace.GetLabels())) {
			return ""
		}
	}
	if len(g.webhooks) == 0 {
		return ""
	}
	return "webhook namespaceSelector"
}

// check reports how requests can get past a rule in its namespaces. It returns false if some that the values name do so all the time.
func (g *gatekeeper) check(r rule, constraints []*unstructured.Unstructured, needs []need, namespaces []*unstructured.Unstructured, f *findings) bool {
	sound := g.audit.check(r, constraints, f)
	for _, constraint := range constraints {
		if problem := notLoaded(constraint); problem != "" {
			sound = false
			f.gap("not loaded: %s: %s", identity(constraint), problem)
		}
	}
	if g.configsForbidden != "" {
		f.gap("not checked: Gatekeeper's excluded namespaces, because you may not %s", g.configsForbidden)
	}
	if g.webhooksForbidden != "" {
		f.gap("not checked: Gatekeeper's webhook, because you may not %s", g.webhooksForbidden)
		return sound
	}
	if len(g.webhooks) == 0 {
		f.gap("no webhook: %s is not registered, so Gatekeeper sees no request", webhookName)
		return false
	}
	for _, webhook := range g.webhooks {
		if ptr.Deref(webhook.FailurePolicy, admissionregistrationv1.Fail) == admissionregistrationv1.Ignore {
			f.gap("fails open: Gatekeeper's webhook has failurePolicy Ignore, so everything is admitted while it is down or slow; set failurePolicy to Fail")
		}
		if s := webhook.ObjectSelector; s != nil && len(s.MatchLabels)+len(s.MatchExpressions) > 0 {
			f.gap("narrow webhook: Gatekeeper sees only objects labelled %s, and their authors set the labels", metav1.FormatLabelSelector(s))
		}
		for _, condition := range webhook.MatchConditions {
			f.gap("narrow webhook: Gatekeeper sees only requests that meet the match condition %s", condition.Name)
		}
	}
	if blind := g.blindTo(needs); len(blind) > 0 {
		sound = false
		f.gap("blind webhook: Gatekeeper is not sent %s; add that to the rules of %s", some(blind), webhookName)
	} else if len(needs) > 0 {
		f.checked("Gatekeeper's webhook is sent every kind of request that the rule judges")
	}

	ignored := map[string][]string{}
	for _, namespace := range namespaces {
		if by := g.ignores(namespace); by != "" {
			ignored[by] = append(ignored[by], namespace.GetName())
		}
	}
	for _, by := range slices.Sorted(maps.Keys(ignored)) {
		// A cluster's operator may well keep some namespaces from Gatekeeper, but not one that a rule names.
		sound = sound && r.Everywhere
		f.gap("exempt namespace: Gatekeeper's %s leaves out %s", by, some(ignored[by]))
	}
	return sound
}

func (g *gatekeeper) blindTo(needs []need) []string {
	var blind []string
	for _, n := range needs {
		sent := slices.ContainsFunc(g.webhooks, func(w admissionregistrationv1.ValidatingWebhook) bool { return slices.ContainsFunc(w.Rules, n.matches) })
		if name := fmt.Sprint(n.operation, " ", n.servedResource); !sent && !slices.Contains(blind, name) {
			blind = append(blind, name)
		}
	}
	return blind
}

// notLoaded reads what each of Gatekeeper's Pods says of a Constraint. A canary reaches only one of them.
func notLoaded(constraint *unstructured.Unstructured) string {
	var reported struct {
		Status struct {
			ByPod []struct {
				ID       string `json:"id"`
				Enforced bool   `json:"enforced"`
				Errors   []struct {
					Message string `json:"message"`
				} `json:"errors"`
			} `json:"byPod"`
		} `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(constraint.Object, &reported); err != nil {
		return "its status cannot be read: " + err.Error()
	}
	for _, pod := range reported.Status.ByPod {
		switch {
		case pod.Enforced:
		case len(pod.Errors) > 0:
			return fmt.Sprintf("Pod %s says: %s", pod.ID, pod.Errors[0].Message)
		default:
			return fmt.Sprintf("Pod %s does not enforce it", pod.ID)
		}
	}
	return ""
}
