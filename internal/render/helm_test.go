package render_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"
)

// helmTemplate is `helm template --kube-version --api-versions` on the committed chart, with its notes.
func helmTemplate(t *testing.T, text, version string, served ...string) (string, error) {
	chart, err := loader.Load("../../charts/lockstep")
	require.NoError(t, err)
	given, err := loader.LoadValues(strings.NewReader(text))
	require.NoError(t, err)
	kubeVersion, err := common.ParseKubeVersion(version)
	require.NoError(t, err)
	top, err := util.ToRenderValues(chart, given, common.ReleaseOptions{Name: "lockstep"}, &common.Capabilities{KubeVersion: *kubeVersion, APIVersions: served})
	if err != nil {
		return "", err
	}
	files, err := engine.Render(chart, top)
	return files["lockstep/templates/bundle.tpl"] + files["lockstep/templates/NOTES.txt"], err
}

func TestHelmRefusesTheSameValues(t *testing.T) {
	for text, want := range badValues() {
		_, err := helmTemplate(t, text, "1.34.0", stable)
		key := strings.Split(want, ": ")[1]
		if assert.Error(t, err, text) {
			assert.Contains(t, err.Error(), key[strings.LastIndexAny(key, "./")+1:], text)
		}
	}
}

const (
	stable     = "admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy"
	beta       = "admissionregistration.k8s.io/v1beta1/ValidatingAdmissionPolicy"
	gatekeeper = "templates.gatekeeper.sh/v1/ConstraintTemplate"
	constraint = "constraints.gatekeeper.sh/v1beta1/LockstepDisruptionBudget"
)

func TestAutoEngine(t *testing.T) {
	for _, c := range []struct {
		version string
		served  []string
		want    string
	}{
		{"1.30.4-eks-a737599", []string{stable, beta, gatekeeper, constraint}, "apiVersion: admissionregistration.k8s.io/v1\n"},
		{"1.29.0", []string{beta, gatekeeper, constraint}, "apiVersion: admissionregistration.k8s.io/v1beta1\n"},
		{"1.28.0", []string{beta}, "apiVersion: admissionregistration.k8s.io/v1beta1\n"},
		{"1.28.0", []string{beta, gatekeeper, constraint}, "apiVersion: constraints.gatekeeper.sh/v1beta1\n"},
		{"1.21.0", []string{gatekeeper, constraint}, "apiVersion: constraints.gatekeeper.sh/v1beta1\n"},
		{"1.21.0", []string{gatekeeper}, "Run `helm upgrade --install lockstep-templates charts/lockstep-templates`"},
		{"1.34.0", []string{"admissionregistration.k8s.io/v1"}, "Add `--set engine=cel`"},
	} {
		got, err := helmTemplate(t, "rules: {r: {policy: disruption-budget}}", c.version, c.served...)
		if err != nil {
			got = err.Error()
		}
		assert.Contains(t, got, c.want, c)
		assert.False(t, strings.Contains(got, "kind: Validating") && strings.Contains(got, "kind: Lockstep"), c)
	}
}

func TestNotesNameWhatIsMissing(t *testing.T) {
	const text = `
engine: rego
tiers: {empty: {}}
rules:
  saves: {policy: single-writer-claims}
  drains: {policy: disruption-budget, match: {tiers: [empty]}}
`
	notes, err := helmTemplate(t, text, "1.26.0")
	require.NoError(t, err)
	require.Contains(t, notes, "WARNING: saves needs readWriteOncePod, which is on by default only from Kubernetes 1.27.")
	require.Contains(t, notes, "WARNING: rules.drains: drains matches no namespace, so it is left out.")
	require.NotContains(t, notes, "unhealthyPodEviction")

	notes, err = helmTemplate(t, text, "1.27.0")
	require.NoError(t, err)
	require.NotContains(t, notes, "needs readWriteOncePod")
}
