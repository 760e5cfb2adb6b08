//go:build live

package live

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const everywhereBounds = "rules: {bounds: {policy: worker-bounds, params: {limits: {max: {memory: 8Gi}}}}}\n"

// violatorLayer is what `check -o exceptions` writes for one violator, each with a name of its own, in so many namespaces.
func violatorLayer(count int) string {
	var text strings.Builder
	text.WriteString("exceptions:\n")
	for i := range count {
		fmt.Fprintf(&text, "  %.32s: {rules: [bounds], namespaces: [%[1]s], names: [world-%d], validations: [limit-max], asIs: true, until: '2200-01-01', reason: r}\n",
			tenantName(i), i)
	}
	return text.String()
}

func TestViolatorsInTwoThousandNamespaces(t *testing.T) {
	const count = 2000
	for _, engine := range releaseEngines(t) {
		t.Run(engine, func(t *testing.T) {
			s := start(t, controlplane.Options{})
			s.provide(engine)
			for i := 0; i <= count; i += 200 {
				s.CreateNamespaces(t, tenantName(i))
			}
			for _, installer := range s.installers(t, engine) {
				installer.install(t, tempFile(t, everywhereBounds))
				installer.install(t, tempFile(t, everywhereBounds+violatorLayer(count)))
				if engine == "cel" {
					s.assertNarrowedLast(t, "lockstep.bounds")
				}
				for i := 0; i <= count; i += 200 {
					for name, excused := range map[string]bool{fmt.Sprint("world-", i): i < count, fmt.Sprint("world-", i+1): false} {
						pod := inTenant(gamePod(t, "games", "16Gi"), i)
						pod.SetName(name)
						assert.Equal(t, excused, !s.ask(t, pod).Denied(), "%s: %s in %d", installer.name(), name, i)
					}
				}
				installer.uninstall(t)
			}
		})
	}
}

// assertNarrowedLast sees that every other part was bound before the policy that used to judge their namespaces was changed.
func (s *site) assertNarrowedLast(t *testing.T, name string) {
	// written has the resourceVersion of each object of a kind, by name. One etcd counts them all.
	written := func(resource string) map[string]int {
		objects, err := s.List(t.Context(), schema.GroupVersionResource{Group: "admissionregistration.k8s.io", Version: s.policyVersion, Resource: resource}, "", "")
		require.NoError(t, err)
		versions := map[string]int{}
		for _, o := range objects {
			versions[o.GetName()], err = strconv.Atoi(o.GetResourceVersion())
			require.NoError(t, err)
		}
		return versions
	}
	narrowed, bindings := written("validatingadmissionpolicies")[name], written("validatingadmissionpolicybindings")
	require.Greater(t, len(bindings), 2)
	for binding, version := range bindings {
		assert.True(t, binding == name || version < narrowed, binding)
	}
}
