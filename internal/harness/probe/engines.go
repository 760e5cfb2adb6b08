package probe

import (
	"bufio"
	"context"
	"io"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/kube"
)

// admissionPolicy does not stop at discovery: with the plugin or the gate off, policies are stored and ignored.
// Short of storing one, only the server's metrics tell.
func admissionPolicy(ctx context.Context, p *prober) (Answer, error) {
	for _, version := range []string{"v1", "v1beta1"} {
		served, err := p.serves(ctx, schema.GroupVersion{Group: admissionregistrationv1.GroupName, Version: version}, "validatingadmissionpolicies")
		if err != nil {
			return Answer{}, err
		}
		if !served {
			continue
		}
		p.policyVersion = version
		unconfirmed := found(true, Discovery).noting(version + " is served, but the server's /metrics could not confirm that it is enforced")
		if metrics, err := p.client.Typed.Discovery().RESTClient().Get().AbsPath("/metrics").Stream(ctx); err == nil {
			defer func() { _ = metrics.Close() }()
			if answer, ok := policyPlugin(metrics, version); ok {
				return answer, nil
			}
		}
		return unconfirmed, nil
	}
	return found(false, Discovery), nil
}

// policyPlugin reads the server's metrics. Every enabled admission plugin that takes all kinds has been timed,
// because a server writes objects of its own as it starts.
func policyPlugin(metrics io.Reader, version string) (answer Answer, ok bool) {
	var timed, pluginOn, gateOff bool
	lines := bufio.NewScanner(metrics)
	for lines.Scan() {
		line := lines.Text()
		ours := strings.Contains(line, `name="ValidatingAdmissionPolicy"`)
		switch {
		case strings.HasPrefix(line, "apiserver_admission_controller_admission_duration_seconds_count{"):
			timed, pluginOn = true, pluginOn || ours
		case ours && strings.HasPrefix(line, "kubernetes_feature_enabled{"):
			gateOff = strings.HasSuffix(line, " 0")
		}
	}
	switch {
	case gateOff:
		return found(false, Metrics).noting(version + " is served, but the feature gate is off: policies are stored and ignored"), true
	case pluginOn:
		return found(true, Metrics).noting(version), true
	default:
		return found(false, Metrics).noting(version + " is served, but the admission plugin is off: policies are stored and ignored"), timed && lines.Err() == nil
	}
}

// gatekeeper offers a template whose name is not its kind's. A live Gatekeeper refuses it; a dead one fails open.
func gatekeeper(ctx context.Context, p *prober) (Answer, error) {
	const group = "templates.gatekeeper.sh"
	if !p.groups[group] {
		return found(false, Discovery), p.groupsErr
	}
	template := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": group + "/v1beta1", "kind": "ConstraintTemplate",
		"metadata": map[string]any{"name": "lockstep-probe"},
		"spec": map[string]any{
			"crd":     map[string]any{"spec": map[string]any{"names": map[string]any{"kind": "LockstepProbe"}}},
			"targets": []any{map[string]any{"target": "admission.k8s.gatekeeper.sh", "rego": "package probe"}},
		},
	}}
	templates := template.GroupVersionKind().GroupVersion().WithResource("constrainttemplates")
	_, err := p.client.Dynamic.Resource(templates).Create(ctx, template, dryRun())
	switch {
	case err == nil:
		return found(false, DryRun).noting("its CRDs are there, but its webhook does not answer: requests are admitted unjudged"), nil
	case strings.Contains(err.Error(), `gatekeeper.sh" denied the request`):
		return found(true, DryRun), nil
	case strings.Contains(err.Error(), `failed calling webhook "validation.gatekeeper.sh"`):
		return found(false, DryRun).noting("its CRDs are there, but its webhook does not answer: requests are refused unjudged"), nil
	case kube.IsUnavailable(p.client.Explain(err)):
		return Answer{}, err
	default:
		return found(true, Discovery).noting("its CRDs are there, but a dry run could not confirm that its webhook answers"), nil
	}
}

func dryRun() metav1.CreateOptions { return metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}} }
