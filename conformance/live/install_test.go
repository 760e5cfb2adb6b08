//go:build live

package live

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

// An installer puts a values file's rules on a cluster as the manual says, in place of those it put there before.
// Both methods return once the engine has caught up.
type installer interface {
	name() string
	install(t testing.TB, values string)
	uninstall(t testing.TB)
}

// installers has one for each Helm on the test's path, and one for kubectl.
func (s *site) installers(t testing.TB, engine string) []installer {
	t.Helper()
	var all []installer
	for _, program := range controlplane.Programs(t, "helm") {
		all = append(all, s.helm(t, program, engine))
	}
	return append(all, &kubectlInstaller{site: s, engine: engine})
}

type helmInstaller struct {
	*site
	program, version, engine string
}

func (s *site) helm(t testing.TB, program, engine string) *helmInstaller {
	t.Helper()
	version, err := s.Run(program, "", "version", "--template={{.Version}}")
	require.NoError(t, err)
	major, _, _ := strings.Cut(strings.TrimPrefix(version, "v"), ".")
	return &helmInstaller{site: s, program: program, version: major, engine: engine}
}

func (h *helmInstaller) name() string { return "helm" + h.version }

func (h *helmInstaller) run(t testing.TB, args ...string) string {
	t.Helper()
	out, err := h.Run(h.program, "", append([]string{"--kubeconfig", h.Kubeconfig}, args...)...)
	require.NoError(t, err)
	return out
}

func (h *helmInstaller) install(t testing.TB, values string) {
	t.Helper()
	if h.engine != "cel" {
		h.installTemplates(t)
	}
	h.run(t, "upgrade", "--install", "lockstep", rulesChart, "-f", values, "--set", "engine="+h.engine)
	h.settle(t, h.engine)
}

// installTemplates leaves them in place for the cluster's life: Gatekeeper takes seconds to compile them.
func (h *helmInstaller) installTemplates(t testing.TB) {
	t.Helper()
	if h.templates {
		return
	}
	h.run(t, "install", "lockstep-templates", templatesChart)
	h.awaitTemplates(t, "constrainttemplates", "--selector=app.kubernetes.io/name=lockstep")
	h.templates = true
}

func (h *helmInstaller) uninstall(t testing.TB) {
	t.Helper()
	h.run(t, "uninstall", "lockstep")
	h.settle(t, h.engine)
}

func (s *site) awaitTemplates(t testing.TB, selection ...string) {
	t.Helper()
	s.kubectl(t, append([]string{"wait", "--for=jsonpath={.status.created}=true", "--timeout=3m"}, selection...)...)
	out := s.kubectl(t, append([]string{"get", "-o", "yaml"}, selection...)...)
	for _, match := range templateKind.FindAllStringSubmatch(out, -1) {
		s.ResourceFor(t, schema.GroupVersionKind{Group: "constraints.gatekeeper.sh", Version: "v1beta1", Kind: match[1]})
	}
}

var templateKind = regexp.MustCompile(`(?m)^ +kind: (Lockstep\w+)$`)

func (s *site) kubectl(t testing.TB, args ...string) string {
	t.Helper()
	out, err := s.Kubectl("", args...)
	require.NoError(t, err)
	return out
}

type kubectlInstaller struct {
	*site
	engine string
	// flags are added to those of `lockstep render`.
	flags     []string
	installed []*unstructured.Unstructured
}

func (k *kubectlInstaller) name() string { return "kubectl" }

func (k *kubectlInstaller) install(t testing.TB, values string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), k.engine)
	args := append([]string{"render", "-f", values, "--engine", k.engine, "-o", dir}, k.flags...)
	if k.engine == "cel" && k.policyVersion == "v1beta1" {
		args = append(args, "--v1beta1")
	}
	mustLockstep(t, args...)
	if k.engine == "rego" {
		templates := filepath.Join(dir, "templates")
		k.kubectl(t, "apply", "-f", templates)
		k.awaitTemplates(t, "-f", templates)
		dir = filepath.Join(dir, "rules")
	}
	previous := k.installed
	if k.installed = readObjects(t, dir); len(k.installed) > 0 {
		k.kubectl(t, "apply", "--recursive", "-f", dir)
	}
	k.remove(t, slices.DeleteFunc(previous, func(old *unstructured.Unstructured) bool {
		return slices.ContainsFunc(k.installed, func(o *unstructured.Unstructured) bool {
			return o.GetKind() == old.GetKind() && o.GetNamespace() == old.GetNamespace() && o.GetName() == old.GetName()
		})
	})...)
	k.settle(t, k.engine)
}

func (k *kubectlInstaller) uninstall(t testing.TB) {
	t.Helper()
	const ours = "--selector=app.kubernetes.io/name=lockstep,app.kubernetes.io/instance=lockstep"
	k.kubectl(t, "delete", map[string]string{"cel": "validatingadmissionpolicybindings,validatingadmissionpolicies", "rego": "constraints"}[k.engine], ours)
	k.kubectl(t, "delete", "resourcequotas,limitranges", "--all-namespaces", "--wait=false", ours)
	k.installed = nil
	k.settle(t, k.engine)
}

func readObjects(t testing.TB, dir string) []*unstructured.Unstructured {
	t.Helper()
	var objects []*unstructured.Unstructured
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		data, err := os.ReadFile(path)
		objects = append(objects, controlplane.Objects(t, string(data))...)
		return err
	}))
	return objects
}
