//go:build live

package live

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/cli"
	"github.com/lockstep/lockstep/internal/dryrun"
	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const (
	rulesChart     = "../../charts/lockstep"
	templatesChart = "../../charts/lockstep-templates"
	exampleValues  = "../../policies/bundle.yaml"
)

// site is a cluster, and which engines it has.
type site struct {
	*controlplane.Cluster
	// policyVersion is empty on a server without admission policies.
	policyVersion string
	gatekeeper    bool
	templates     bool
	syncs         int
}

// start switches admission policies on wherever the release has them.
func start(t testing.TB, o controlplane.Options) *site {
	t.Helper()
	s := &site{}
	switch minor := controlplane.ServerMinor(t); {
	case minor >= 30:
		s.policyVersion = "v1"
	case minor >= 28:
		s.policyVersion = "v1beta1"
		o.Flags = append(o.Flags, "--feature-gates=ValidatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true")
	}
	s.Cluster = controlplane.Start(t, o)
	return s
}

// releaseEngines lists the engines that the server under test can have.
func releaseEngines(t testing.TB) []string {
	if controlplane.ServerMinor(t) < 28 {
		return []string{"rego"}
	}
	return []string{"cel", "rego"}
}

// startWithOnly gives a cluster that has just this engine, so that `engine: auto` picks it.
func startWithOnly(t testing.TB, engine string) *site {
	t.Helper()
	if engine == "cel" {
		return start(t, controlplane.Options{})
	}
	var o controlplane.Options
	if controlplane.ServerMinor(t) >= 30 {
		const policies = "admissionregistration.k8s.io/v1/validatingadmissionpolic"
		o.Flags = []string{"--runtime-config=" + policies + "ies=false," + policies + "ybindings=false", "--disable-admission-plugins=ValidatingAdmissionPolicy"}
	}
	s := &site{Cluster: controlplane.Start(t, o)}
	s.provide(engine)
	return s
}

// engines lists those that the release can have, the one that needs no Gatekeeper first.
func (s *site) engines() []string {
	if s.policyVersion == "" {
		return []string{"rego"}
	}
	return []string{"cel", "rego"}
}

// provide makes sure that the engine runs.
func (s *site) provide(engine string) {
	if engine != "cel" && !s.gatekeeper {
		s.StartGatekeeper()
		s.gatekeeper = true
	}
}

// settle waits until both engines have caught up with what is stored, so that no test has to poll for a verdict.
func (s *site) settle(t testing.TB, engines ...string) {
	t.Helper()
	for _, engine := range engines {
		if engine == "cel" {
			s.settlePolicies(t)
		} else {
			s.Eventually(t, "Gatekeeper", func() error { return s.constraintsLoaded(t) })
		}
	}
}

// settlePolicies stores a policy and a binding of its own. The server sees changes to each kind in order,
// so once these two work, so does everything before them.
func (s *site) settlePolicies(t testing.TB) {
	t.Helper()
	s.syncs++
	name := fmt.Sprintf("settle-%d", s.syncs)
	marker := controlplane.Objects(t, strings.NewReplacer("NAME", name, "VERSION", admissionregistrationv1.GroupName+"/"+s.policyVersion).Replace(`
apiVersion: VERSION
kind: ValidatingAdmissionPolicy
metadata: {name: NAME}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets], resourceNames: [NAME]}]
  validations: [{expression: "false"}]
---
apiVersion: VERSION
kind: ValidatingAdmissionPolicyBinding
metadata: {name: NAME}
spec: {policyName: NAME, validationActions: [Deny]}
`))
	s.Create(t, marker...)
	s.Eventually(t, "the admission policies", func() error {
		_, err := s.Typed.CoreV1().Secrets("default").Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}},
			metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if objections := dryrun.Read(err, nil); len(objections) == 1 && objections[0].Source == name {
			return nil
		}
		return errors.Join(errors.New("the marker is not enforced"), err)
	})
	s.remove(t, marker...)
}

// constraintsLoaded compares the Constraints with the statuses that Gatekeeper writes after loading one, and deletes
// after unloading it.
func (s *site) constraintsLoaded(t testing.TB) error {
	stored := map[string]int64{}
	constraints := schema.GroupVersion{Group: "constraints.gatekeeper.sh", Version: "v1beta1"}
	kinds, err := s.Resources(t.Context(), constraints)
	if err != nil {
		return err
	}
	for _, kind := range kinds {
		if strings.Contains(kind.Name, "/") {
			continue
		}
		objects, err := s.List(t.Context(), constraints.WithResource(kind.Name), "", "")
		if err != nil {
			return err
		}
		for _, object := range objects {
			stored[string(object.GetUID())] = object.GetGeneration()
		}
	}
	statuses, err := s.List(t.Context(), schema.GroupVersionResource{Group: "status.gatekeeper.sh", Version: "v1beta1", Resource: "constraintpodstatuses"}, "", "")
	if err != nil {
		return err
	}
	for _, status := range statuses {
		uid, _, _ := unstructured.NestedString(status.Object, "status", "constraintUID")
		generation, _, _ := unstructured.NestedInt64(status.Object, "status", "observedGeneration")
		if enforced, _, _ := unstructured.NestedBool(status.Object, "status", "enforced"); !enforced || stored[uid] != generation {
			return fmt.Errorf("%s is behind: %v", status.GetName(), status.Object["status"])
		}
	}
	if len(statuses) != len(stored) {
		return fmt.Errorf("%d of %d Constraints are loaded", len(statuses), len(stored))
	}
	return nil
}

func (s *site) remove(t testing.TB, objects ...*unstructured.Unstructured) {
	t.Helper()
	for _, object := range objects {
		require.NoError(t, s.Resource(t, object).Delete(t.Context(), object.GetName(), metav1.DeleteOptions{}))
	}
}

// ask dry-runs the creation of an object.
func (s *site) ask(t testing.TB, object *unstructured.Unstructured) dryrun.Verdict {
	t.Helper()
	v, err := dryrun.Ask(t.Context(), s.Client, engine.Request{Object: object, Resource: engine.ResourceFor(object.GroupVersionKind())})
	require.NoError(t, err)
	return v
}

// lockstep runs the command in this process.
func lockstep(t testing.TB, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, errs strings.Builder
	code = cli.Run(t.Context(), args, strings.NewReader(""), &out, &errs)
	return out.String(), errs.String(), code
}

func mustLockstep(t testing.TB, args ...string) string {
	t.Helper()
	stdout, stderr, code := lockstep(t, args...)
	require.Zero(t, code, "lockstep %s\n%s", strings.Join(args, " "), stderr)
	return stdout
}

func tempFile(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func object(t testing.TB, manifest string) *unstructured.Unstructured {
	t.Helper()
	return controlplane.Objects(t, manifest)[0]
}
