//go:build promtool

package render_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const endingExceptions = `
  a: {rules: [drains], namespaces: [a], reason: r, until: 2000-01-08}
  b: {rules: [drains], namespaces: [b], reason: r, until: 2000-01-08}
  c: {rules: [drains], namespaces: [c], reason: r, until: 2000-01-08}
  d: {rules: [drains], namespaces: [d], reason: r, until: 2000-01-08}
  later: {rules: [drains], namespaces: [e], reason: r, until: 2000-01-10}
  forever: {rules: [drains], namespaces: [f], reason: r}
monitoring: {enabled: true}
`

func TestPromtool(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/alerts")))
	promtool := func(args ...string) {
		out, err := exec.CommandContext(t.Context(), controlplane.Programs(t, "promtool")[0], args...).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	check := func(name string, rules any) {
		text, err := json.Marshal(rules)
		require.NoError(t, err)
		// promtool's clock starts in 1970, and no exception can end before 2000.
		text = bytes.ReplaceAll(text, []byte("- time()"), []byte("- time() - 946684800"))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
		promtool("check", "rules", "--lint-fatal", filepath.Join(dir, name))
	}
	for _, engine := range []string{"cel", "rego", "both"} {
		b, err := bundle(t, monitored+endingExceptions, render.Options{Engine: engine, Release: "guard"})
		require.NoError(t, err)
		alerts, dashboard := b.Objects[len(b.Objects)-2], b.Objects[len(b.Objects)-1]
		check(engine+".rules", alerts.Object["spec"])
		check(engine+".queries", queriesOf(t, dashboard.Unstructured))
	}
	promtool("test", "rules", filepath.Join(dir, "cel.yaml"), filepath.Join(dir, "rego.yaml"), filepath.Join(dir, "exceptions.yaml"))
}

// queriesOf gives a dashboard's queries as a file of rules.
func queriesOf(t *testing.T, configMap *unstructured.Unstructured) any {
	text, _, _ := unstructured.NestedString(configMap.Object, "data", "guard-lockstep.json")
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ RefID, Expr string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(strings.ReplaceAll(text, "$__rate_interval", "5m")), &dashboard))
	var rules []any
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			rules = append(rules, map[string]any{"record": target.RefID, "expr": target.Expr, "labels": map[string]string{"panel": panel.Title}})
		}
	}
	require.NotEmpty(t, rules)
	return map[string]any{"groups": []any{map[string]any{"name": "dashboard", "rules": rules}}}
}
