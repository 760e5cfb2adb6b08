//go:build live

package live

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/command/doctor"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

// doctor runs the command, and wants the exit code.
func (s *site) doctor(t testing.TB, code int, args ...string) *doctor.Report {
	t.Helper()
	stdout, stderr, got := lockstep(t, append([]string{"doctor", "--kubeconfig", s.Kubeconfig, "-o", "json"}, args...)...)
	var report doctor.Report
	require.NoError(t, json.Unmarshal([]byte(stdout), &report), stderr)
	require.Equal(t, code, got, "%+v", report.Rules)
	return &report
}

func ruleIn(t testing.TB, report *doctor.Report, name string) doctor.RuleReport {
	t.Helper()
	i := slices.IndexFunc(report.Rules, func(r doctor.RuleReport) bool { return r.Rule == name })
	require.GreaterOrEqual(t, i, 0, name)
	return report.Rules[i]
}

// assertGaps wants one gap for each text, and no other, but for the one that a stock Gatekeeper always has.
func assertGaps(t testing.TB, rule doctor.RuleReport, enforced bool, texts ...string) {
	t.Helper()
	assert.Equal(t, enforced, rule.Enforced, "%+v", rule)
	gaps := slices.DeleteFunc(slices.Clone(rule.Gaps), func(gap string) bool { return strings.HasPrefix(gap, "fails open") })
	if assert.Len(t, gaps, len(texts), rule.Rule) {
		for i, text := range texts {
			assert.Contains(t, gaps[i], text)
		}
	}
}

func (s *site) exampleIsProved(t *testing.T, by string) {
	report := s.doctor(t, 0, "-f", exampleValues)
	require.Len(t, report.Rules, 4)
	assert.Empty(t, report.Gaps)
	for _, rule := range report.Rules {
		assertGaps(t, rule, true)
		assert.True(t, rule.Proved, rule.Rule)
		assert.Equal(t, []string{by}, rule.Engines)
		assert.Equal(t, by == "rego", slices.ContainsFunc(rule.Gaps, func(gap string) bool { return strings.HasPrefix(gap, "fails open") }))
	}
}

const doctorValues = `
tiers: {standard: {quota: {pods: 24}, containerDefaults: {limits: {memory: 512Mi}}}}
tenants: {team-a: {tier: standard}, team-b: {tier: standard}}
rules:
  memory:
    policy: worker-bounds
    match: {tiers: [standard]}
    exempt: {users: [oncall]}
    params: {limits: {max: {memory: 2Gi}}}
  budget: {policy: tenant-quota, match: {tiers: [standard]}}
  pool: {policy: worker-placement, action: warn, params: {label: example.com/pool, value: games}}
  watched: {policy: worker-bounds, action: audit, match: {namespaces: [team-a]}, params: {requests: {max: {cpu: 1}}}}
  pool-ref:
    policy: transition-guard
    match: {kinds: [{group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes}]}
    params: {path: [spec, poolRef], from: [""], to: [""]}
`

const doctorAccess = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: examiners}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: User, name: oncall}, {kind: User, name: examiner}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: developer, namespace: team-b}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: User, name: developer}]
`

// clinic is a cluster with doctorValues installed on one engine, as the release "guard".
type clinic struct {
	*helmInstaller
	values string
}

func (c clinic) examine(t testing.TB, code int, args ...string) *doctor.Report {
	t.Helper()
	return c.doctor(t, code, append([]string{"-f", c.values, "--as", "examiner"}, args...)...)
}

func (c clinic) upgrade(t testing.TB, args ...string) {
	t.Helper()
	c.run(t, append([]string{"upgrade", "--install", "guard", rulesChart, "-f", c.values, "--set", "engine=" + c.engine}, args...)...)
	c.settle(t, c.engine)
}

// TestDoctor breaks an install in each way that doctor must see. No tenant has a ServiceAccount, so no Pod could be made there.
func TestDoctor(t *testing.T) {
	auditLog := filepath.Join(t.TempDir(), "audit.log")
	auditPolicy := tempFile(t, `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules: [{level: Metadata, users: [admin], verbs: [create, update, patch, delete]}]`)
	s := start(t, controlplane.Options{ServiceAccounts: true, Flags: []string{"--audit-log-path=" + auditLog, "--audit-policy-file=" + auditPolicy}})
	s.CreateNamespaces(t, "team-a", "team-b")
	s.Create(t, controlplane.Objects(t, doctorAccess)...)
	// A Pod to debug.
	s.Create(t, controlplane.Objects(t, `
apiVersion: v1
kind: ServiceAccount
metadata: {name: default, namespace: default}
---
apiVersion: v1
kind: Pod
metadata: {name: running, namespace: default}
spec: {containers: [{name: app, image: example.com/app}]}`)...)
	values := tempFile(t, doctorValues)

	// Some subtests need only one engine, and go to the first that is run.
	first := true
	for _, name := range s.engines() {
		t.Run(name, func(t *testing.T) {
			defer func() { first = false }()
			s.provide(name)
			c := clinic{s.helm(t, controlplane.Programs(t, "helm")[0], name), values}
			if name == "rego" {
				c.installTemplates(t)
			}
			if first {
				t.Run("bit by bit", c.bitByBit)
				c.serveSandboxes(t)
				c.Create(t, sandbox(t, "a"))
			}
			t.Run("every policy", c.everyPolicy)
			c.run(t, "uninstall", "guard", "--ignore-not-found")
			c.settle(t, name)
			t.Run("rivals", c.rivals)
			c.upgrade(t)
			if first {
				t.Run("fleet", c.fleet)
				t.Run("tiers", c.tiers)
			}
			t.Run("actions and callers", c.actionsAndCallers)
			t.Run("drift", c.drift)
			if name == "rego" {
				t.Run("settings", c.gatekeeperSettings)
				t.Run("down", c.gatekeeperDown)
			} else {
				t.Run("edited by hand", c.editedByHand)
			}
			c.run(t, "uninstall", "guard")
		})
	}
	assertOnlyDryRuns(t, auditLog)
}

// everyPolicy has rules that trip over each other's canaries.
const everyPolicy = `
tiers: {standard: {quota: {pods: 24}}}
tenants: {team-a: {tier: standard}}
rules:
  least: {policy: worker-bounds, params: {requests: {min: {cpu: 100m}}}}
  gpus: {policy: worker-bounds, params: {limits: {max: {example.com/gpu: 2}}}}
  whole: {policy: worker-bounds, params: {podRequests: {max: {memory: 1.5Gi}}, containers: [game]}}
  pool: {policy: worker-placement, match: {labels: {app: game}}, params: {label: example.com/pool, value: games}}
  budget: {policy: tenant-quota}
  frozen:
    policy: transition-guard
    match: {kinds: &kinds [{group: sandbox.opensandbox.io, kind: BatchSandbox, resource: batchsandboxes}]}
    params: {path: [spec, poolRef]}
  delay: {policy: annotation-range, match: {kinds: *kinds}, params: {key: example.com/delay, min: 1, max: 2147483647}}
  priority: {policy: priority-class, params: {allowed: [live], required: true}}
  zones: {policy: topology-spread, params: {topologyKey: topology.kubernetes.io/zone, minReplicas: 3}}
  saves: {policy: single-writer-claims}
  drains: {policy: disruption-budget, params: {requireUnhealthyEviction: true}}
  debugging: {policy: debug-containers, params: {images: [example.com/debug/]}}
  secure: {policy: pod-security, match: {namespaces: [team-a]}, params: {level: restricted, allow: {hostPorts: [7000-8000]}}}
  images: {policy: allowed-images, match: {namespaces: [team-a]}, params: {registries: [example.com/games], tags: digest}}
  owned: {policy: required-labels, params: {labels: {example.com/team: "", stage: dev|live}}}
  isolated: {policy: runtime-class, params: {allowed: [gvisor], required: true}}
  devices: {policy: device-classes, params: {allowed: [gpu.example.com], maxCount: 2}}
  tokens: {policy: pod-isolation, params: {denyTokens: true}}
  short-lived: {policy: lifetime, params: {max: 1h}}
  exposure: {policy: service-exposure, params: {types: [ClusterIP]}}
  hosts: {policy: route-hosts, params: {domains: ["{namespace}.example.com"]}}
`

func (c clinic) everyPolicy(t *testing.T) {
	c.values = tempFile(t, everyPolicy)
	c.upgrade(t)
	stdout, stderr, _ := lockstep(t, "doctor", "--kubeconfig", c.Kubeconfig, "-f", c.values, "-n", "team-a", "-o", "json")
	var report doctor.Report
	require.NoError(t, json.Unmarshal([]byte(stdout), &report), stderr)

	needs := map[string]string{"saves": "readWriteOncePod", "drains": "unhealthyPodEviction", "debugging": "ephemeralContainers", "devices": "dynamicResourceAllocation"}
	var covered []string
	for _, rule := range report.Rules {
		covered = append(covered, rule.Policy)
		if name := needs[rule.Rule]; name != "" && !*report.Features[name] {
			assert.Contains(t, rule.Gaps, "missing feature: the cluster lacks "+name+", which the policy needs")
			assert.False(t, rule.Proved, rule.Rule)
			continue
		}
		assert.True(t, rule.Proved && rule.Enforced, "%+v", rule)
	}
	assert.Subset(t, covered, policyNames(t))
}

func (c clinic) bitByBit(t *testing.T) {
	report := c.examine(t, 1)
	assertGaps(t, ruleIn(t, report, "memory"), false, "not installed")
	assert.Equal(t, []string{
		"not installed: the ResourceQuota of team-a, team-b; install these values", "not installed: the LimitRange of team-a, team-b; install these values",
	}, report.Faults)

	c.upgrade(t)
	report = c.examine(t, 1)
	assert.Equal(t, "guard", report.Release)
	assertGaps(t, ruleIn(t, report, "pool-ref"), false, "missing CRD: the cluster does not serve batchsandboxes.sandbox.opensandbox.io")

	c.serveSandboxes(t)
	unproved := ruleIn(t, c.examine(t, 0), "pool-ref")
	assertGaps(t, unproved, true, "not proved: the cluster has no BatchSandbox")
	assert.Contains(t, unproved.Checked, fmt.Sprintf("the %s engine is enforcing", c.engine))
}

func (c clinic) serveSandboxes(t *testing.T) {
	served := func() error {
		_, err := c.Kubectl("", "get", "batchsandboxes")
		return err
	}
	if served() != nil {
		c.CreateCRDs(t, object(t, sandboxCRD))
		c.Eventually(t, "the list of groups", served)
	}
}

func (c clinic) actionsAndCallers(t *testing.T) {
	report := c.examine(t, 0)
	for _, name := range []string{"memory", "budget", "pool-ref", "pool"} {
		assert.True(t, ruleIn(t, report, name).Proved, "%+v", ruleIn(t, report, name))
	}
	assertGaps(t, ruleIn(t, report, "pool"), true, "not blocking: the action is warn")
	assertGaps(t, ruleIn(t, report, "watched"), true, "not proved: an audit", "not blocking")

	assertGaps(t, ruleIn(t, c.examine(t, 0, "--as", "oncall"), "memory"), true, "not proved: the rule exempts you (oncall)")

	// A tenant can prove a rule, though it cannot read it.
	report = c.examine(t, 1, "--as", "developer", "-n", "team-b", "--release", "guard")
	assert.True(t, ruleIn(t, report, "memory").Enforced, "%+v", report.Rules)
	assert.Contains(t, ruleIn(t, report, "memory").Gaps[0], "not checked: what is installed")
	assert.False(t, ruleIn(t, report, "watched").Enforced)
}

func (c clinic) drift(t *testing.T) {
	defer c.upgrade(t)
	c.upgrade(t, "--set", "rules.memory.params.limits.max.memory=4Gi,rules.budget.action=warn,tenants.team-b.quota.pods=30",
		"--set", "rules.extra.policy=tenant-quota,rules.extra.action=audit")
	report := c.examine(t, 1)
	gaps := []string{"different from the values", "canary failed: a canary Deployment in team-a was admitted"}
	if c.engine == "rego" {
		gaps = slices.Insert(gaps, 1, "different from the values: in LockstepWorkerBounds guard.memory.no-namespace")
	}
	assertGaps(t, ruleIn(t, report, "memory"), false, gaps...)
	budget := ruleIn(t, report, "budget")
	assert.False(t, budget.Enforced)
	assert.Contains(t, budget.Gaps, "canary failed: the action on a canary Deployment in team-a is warn, not deny")
	assertGaps(t, ruleIn(t, report, "pool-ref"), true)
	assert.Equal(t, []string{"left over: rule extra is installed, but is not in the values", "different from the values: the ResourceQuota of team-b; install these values"}, report.Gaps)
}

// tiers has every rule enforced, so that the namespaces alone decide the exit code.
func (c clinic) tiers(t *testing.T) {
	c.CreateNamespaces(t, "pr-1", "pr-1-load")
	layer := tempFile(t, `tiers: {preview: {namespaces: ["pr-*"], quota: {pods: 2}}}`)
	assert.Equal(t, []string{"not installed: the ResourceQuota of pr-1, pr-1-load; run `lockstep sync`"}, c.examine(t, 1, "-f", layer).Faults)
	c.Apply(t, mustLockstep(t, "quotas", "-f", c.values, "-f", layer, "--cluster", "--unlisted", "--release", "guard", "--kubeconfig", c.Kubeconfig))
	c.examine(t, 0, "-f", layer)
	assert.Equal(t, []string{"two tiers: the patterns of preview and stress claim pr-1-load; narrow a pattern, or list the namespace under tenants"},
		c.examine(t, 1, "-f", layer, "-f", tempFile(t, `tiers: {stress: {namespaces: ["*-load"], quota: {pods: 2}}}`)).Faults)
}

// editedByHand lets team-b off, where no canary goes.
func (c clinic) editedByHand(t *testing.T) {
	c.kubectl(t, "patch", "validatingadmissionpolicy", "guard.memory", "--type=json", "-p",
		`[{"op": "add", "path": "/spec/matchConditions/-", "value": {"name": "friends", "expression": "request.namespace != 'team-b'"}}]`)
	c.kubectl(t, "delete", "validatingadmissionpolicybinding", "guard.budget")
	c.settle(t, "cel")
	report := c.examine(t, 1)
	assertGaps(t, ruleIn(t, report, "memory"), false, "in ValidatingAdmissionPolicy guard.memory, spec.matchConditions differs")
	assertGaps(t, ruleIn(t, report, "budget"), false, "ValidatingAdmissionPolicyBinding guard.budget is missing", "canary failed")
}

func (c clinic) gatekeeperSettings(t *testing.T) {
	patch := func(field, value string) {
		c.kubectl(t, "patch", "validatingwebhookconfiguration", controlplane.GatekeeperWebhooks, "--type=json", "-p",
			fmt.Sprintf(`[{"op": "replace", "path": "/webhooks/0/%s", "value": %s}]`, field, value))
	}
	patch("failurePolicy", `"Fail"`)
	assert.Empty(t, ruleIn(t, c.examine(t, 0), "memory").Gaps)
	patch("failurePolicy", `"Ignore"`)

	resources := c.kubectl(t, "get", "validatingwebhookconfiguration", controlplane.GatekeeperWebhooks, "-o", "jsonpath={.webhooks[0].rules[0].resources}")
	patch("rules/0/resources", strings.Replace(resources, `"deployments/scale",`, "", 1))
	report := c.examine(t, 1)
	assertGaps(t, ruleIn(t, report, "budget"), false, "blind webhook: Gatekeeper is not sent UPDATE deployments.apps/scale")
	assertGaps(t, ruleIn(t, report, "memory"), true)
	patch("rules/0/resources", resources)

	selector := c.kubectl(t, "get", "validatingwebhookconfiguration", controlplane.GatekeeperWebhooks, "-o", "jsonpath={.webhooks[0].namespaceSelector}")
	patch("namespaceSelector", strings.Replace(selector, `"gatekeeper-system"`, `"gatekeeper-system","team-a"`, 1))
	report = c.examine(t, 1)
	assertGaps(t, ruleIn(t, report, "memory"), false, "exempt namespace: Gatekeeper's webhook namespaceSelector leaves out team-a")
	assertGaps(t, ruleIn(t, report, "pool"), true, "exempt namespace", "not blocking")
	patch("namespaceSelector", selector)

	config := object(t, `
apiVersion: config.gatekeeper.sh/v1alpha1
kind: Config
metadata: {name: config, namespace: gatekeeper-system}
spec: {match: [{processes: [webhook], excludedNamespaces: ["*-b"]}]}`)
	c.Create(t, config)
	assertGaps(t, ruleIn(t, c.examine(t, 1), "memory"), false, "exempt namespace: Gatekeeper's Config leaves out team-b")
	c.remove(t, config)

	c.expandDeployments(t)
	assertGaps(t, ruleIn(t, c.examine(t, 0), "memory"), true)
	// This is how an offline render has it.
	c.upgrade(t, "--set", "gatekeeper.expansion=false")
	if marksExpanded(t) {
		assertGaps(t, ruleIn(t, c.examine(t, 0), "memory"), true)
	} else {
		assertGaps(t, ruleIn(t, c.examine(t, 1), "memory"), false, "set gatekeeper.expansion: true")
	}
	c.upgrade(t)
}

func (c clinic) gatekeeperDown(t *testing.T) {
	c.StopGatekeeper()
	assertAdmitted(t, c.ask(t, manyReplicas(t)))
	report := c.examine(t, 1)
	assert.False(t, *report.Features["gatekeeper"])
	assertGaps(t, ruleIn(t, report, "budget"), false, "its webhook does not answer", "canary failed")
	assert.False(t, ruleIn(t, report, "watched").Enforced)
}

func assertOnlyDryRuns(t *testing.T, auditLog string) {
	data, err := os.ReadFile(auditLog)
	require.NoError(t, err)
	writes := 0
	for line := range strings.Lines(string(data)) {
		if strings.Contains(line, `"impersonatedUser"`) {
			writes++
			assert.Contains(t, line, "dryRun=All")
		}
	}
	assert.Greater(t, writes, 100)
}
