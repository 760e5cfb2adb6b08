//go:build live

package live

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/lockstep/lockstep/internal/command/doctor"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

const monitoredValues = `
monitoring: {enabled: true}
rules:
  memory: {policy: worker-bounds, match: {namespaces: ["ENGINE-*"]}, params: {limits: {max: {memory: 2Gi}}}}
exceptions:
  soon: {rules: [memory], namespaces: [ENGINE-excused], until: SOON, reason: is moving}
`

const endedExceptions = `
  moving: {rules: [memory], namespaces: [ENGINE-deployment, ENGINE-cronjob, ENGINE-stopped], until: 2020-03-01, reason: was moving}
  small: {rules: [memory], namespaces: [ENGINE-statefulset], params: {limits: {max: {memory: 4Gi}}}, until: 2020-03-01, reason: never was enough}
  replaced: {rules: [memory], namespaces: [ENGINE-excused], until: 2020-03-01, reason: another one holds}
`

// The Prometheus Operator's kinds, without their schemas.
const operatorCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]`

// TestMonitoring has existing violators of each kind lose their Pods, under the eyes of Prometheus and of doctor.
func TestMonitoring(t *testing.T) {
	s := start(t, controlplane.Options{})
	s.StartWorkloads(t)
	s.installsOnlyWithTheOperator(t)
	for _, engine := range s.engines() {
		t.Run(engine, func(t *testing.T) {
			s.provide(engine)
			fill := strings.NewReplacer("ENGINE", engine, "SOON", time.Now().AddDate(0, 0, 3).Format(time.DateOnly)).Replace
			var violators []workload
			for _, kind := range workloadKinds {
				violators = append(violators, workload{s, kind, engine + "-" + strings.ToLower(kind.kind)})
			}
			excused, stopped := workload{s, workloadKinds[0], engine + "-excused"}, workload{s, workloadKinds[0], engine + "-stopped"}
			for _, w := range append(violators, excused, stopped) {
				s.CreateNamespaces(t, w.namespace)
				require.NoError(t, w.create(t, template("1Gi", "6Gi"), count(1)))
				w.await(t, 1, "first")
			}
			require.NoError(t, stopped.update(t, count(0)))
			s.awaitPods(t, stopped.namespace, 0, "")
			installer, values := &kubectlInstaller{site: s, engine: engine}, tempFile(t, fill(monitoredValues))
			installer.install(t, values)

			prometheus := s.StartPrometheus(t, s.kubectl(t, "get", "prometheusrule", "lockstep-alerts", "-o", "jsonpath={.spec}"))
			s.awaitSeries(t, prometheus, `ALERTS{alertname="LockstepExceptionEnding", alertstate="firing", exception="soon"} and on () up == 1`)

			t.Log("doctor, a dry run of a Pod and a refused apply raise no alert")
			assert.Empty(t, s.doctor(t, 0, "-f", values).Refused)
			pod := gamePod(t, "games", "6Gi")
			pod.SetNamespace(stopped.namespace)
			require.True(t, s.ask(t, pod).Denied())
			require.Error(t, workload{s, workloadKinds[1], stopped.namespace}.create(t, template("1Gi", "6Gi"), count(1)))
			s.awaitSeries(t, prometheus, fmt.Sprintf(`timestamp(up == 1) > %d and on () timestamp(ALERTS) > %d`, time.Now().Unix()+1, time.Now().Unix()+5))
			assert.Empty(t, prometheus.Query(t, `count_over_time(ALERTS{alertname=~"LockstepPodsRefused|LockstepRuleFailing"}[1h])`))

			t.Log("an ended exception fails doctor only where it is still needed")
			values = tempFile(t, fill(monitoredValues+endedExceptions))
			installer.install(t, values)
			neededBy := map[string][]doctor.Workload{}
			for _, x := range s.doctor(t, 1, "-f", values).Exceptions {
				neededBy[x.Exception] = x.NeededBy
			}
			assert.Equal(t, map[string][]doctor.Workload{
				"moving": {violators[6].named(), violators[0].named()}, "small": nil, "replaced": nil, "soon": nil,
			}, neededBy)

			t.Log("refused replacements raise it, and doctor finds their workloads")
			for _, w := range append(violators, excused) {
				w.losePods(t)
			}
			s.awaitSeries(t, prometheus, fmt.Sprintf(`count(ALERTS{alertname="LockstepPodsRefused", alertstate="firing", engine=%q}) == 2`, engine))
			s.awaitRefused(t, violators...)
			s.dashboardShowsRefusals(t, prometheus)
			stdout, _, code := lockstep(t, "doctor", "--kubeconfig", s.Kubeconfig, "-f", values)
			assert.Equal(t, 1, code)
			assert.Regexp(t, `FAILED: Pods refused: the rule memory refuses the Pods of Deployment \w+-deployment/game, last at \S+Z: `+
				`container "game" memory limit 6Gi exceeds 2Gi; the exception "moving" ended at 2020-03-02T00:00:00Z\n`, stdout)

			t.Log("the events outlive the harm")
			require.NoError(t, violators[0].update(t, count(0)))
			require.NoError(t, violators[1].update(t, template()))
			require.NoError(t, violators[6].update(t, template()))
			s.awaitRefused(t, violators[2:6]...)

			t.Log("one failure to evaluate raises the other alert")
			if engine == "cel" {
				s.kubectl(t, "patch", "validatingadmissionpolicy", "lockstep.memory", "--type=json", "-p",
					`[{"op": "add", "path": "/spec/matchConditions/-", "value": {"name": "broken", "expression": "dyn(object).missing == 1"}}]`)
				s.settle(t, engine)
				require.True(t, s.ask(t, pod).Denied())
				s.awaitSeries(t, prometheus, `ALERTS{alertname="LockstepRuleFailing", alertstate="firing", cause="match-condition"}`)
				installer.uninstall(t)
			} else if s.Minor >= 24 {
				s.StopGatekeeper()
				assertAdmitted(t, s.ask(t, pod))
				s.awaitSeries(t, prometheus, `ALERTS{alertname="LockstepRuleFailing", alertstate="firing", cause="failed-open"}`)
			}
		})
	}
}

func (s *site) installsOnlyWithTheOperator(t *testing.T) {
	s.provide(s.engines()[0])
	install := []string{"install", "monitored", rulesChart, "--set", "monitoring.enabled=true"}
	_, err := s.Helm(install...)
	require.ErrorContains(t, err, "monitoring.enabled: this cluster does not serve the kind PrometheusRule")

	s.CreateCRDs(t, object(t, fmt.Sprintf(operatorCRD, "PrometheusRule", "prometheusrules")), object(t, fmt.Sprintf(operatorCRD, "Prometheus", "prometheuses")))
	s.Create(t, object(t, `
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: main, namespace: default}
spec: {ruleSelector: {matchLabels: {release: stack}}}`))
	_, err = s.Helm(install...)
	require.NoError(t, err)
	assert.Contains(t, s.kubectl(t, "get", "prometheusrules", "--selector=release=stack", "-o", "name"), "monitored-alerts")
}

func (s *site) awaitSeries(t *testing.T, p controlplane.Prometheus, expression string) {
	t.Helper()
	s.Eventually(t, expression, func() error {
		if len(p.Query(t, expression)) == 0 {
			return fmt.Errorf("there is no such series, and the alerts are %v", p.Query(t, "ALERTS"))
		}
		return nil
	})
}

// dashboardShowsRefusals wants data in each panel, but for those that need a failure or Gatekeeper's own metrics.
func (s *site) dashboardShowsRefusals(t *testing.T, p controlplane.Prometheus) {
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(s.kubectl(t, "get", "configmap", "lockstep-dashboard", "-o", "jsonpath={.data.*}")), &dashboard))
	require.NotEmpty(t, dashboard.Panels)
	for _, panel := range dashboard.Panels {
		var series []map[string]string
		for _, target := range panel.Targets {
			series = append(series, p.Query(t, strings.ReplaceAll(target.Expr, "$__rate_interval", "5m"))...)
		}
		assert.Equal(t, panel.Title == "Rules that fail to evaluate" || panel.Title == "Violations in Gatekeeper's audit", len(series) == 0, panel.Title)
	}
}

func (w workload) named() doctor.Workload {
	return doctor.Workload{Namespace: w.namespace, Kind: w.kind, Name: "game"}
}

// losePods has the controller try to make its Pods anew. For a CronJob, that is its next run.
func (w workload) losePods(t *testing.T) {
	if w.kind == "CronJob" {
		background := metav1.DeletePropagationBackground
		require.NoError(t, w.Typed.BatchV1().Jobs(w.namespace).DeleteCollection(t.Context(), metav1.DeleteOptions{PropagationPolicy: &background}, metav1.ListOptions{}))
		overdue := fmt.Appendf(nil, `{"status": {"active": null, "lastScheduleTime": %q}}`, time.Now().AddDate(-1, 0, -1).Format(time.RFC3339))
		_, err := w.Resource(t, w.blank()).Patch(t.Context(), "game", types.MergePatchType, overdue, metav1.PatchOptions{}, "status")
		require.NoError(t, err)
	}
	require.NoError(t, w.Typed.CoreV1().Pods(w.namespace).DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
}

// awaitRefused waits until doctor, which is given no values, lists just those workloads.
func (s *site) awaitRefused(t *testing.T, workloads ...workload) {
	t.Helper()
	want := map[doctor.Workload]string{}
	for _, w := range workloads {
		want[w.named()] = "memory"
	}
	s.Eventually(t, "doctor to list the refused workloads", func() error {
		stdout, stderr, code := lockstep(t, "doctor", "--kubeconfig", s.Kubeconfig, "-o", "json")
		var report doctor.Report
		require.NoError(t, json.Unmarshal([]byte(stdout), &report), stderr)
		got := map[doctor.Workload]string{}
		for _, refusal := range report.Refused {
			got[refusal.Workload] = refusal.Rule
		}
		if code != 1 || !assert.ObjectsAreEqual(want, got) {
			time.Sleep(2 * time.Second)
			return fmt.Errorf("it exits with %d, and lists %v", code, got)
		}
		return nil
	})
}
