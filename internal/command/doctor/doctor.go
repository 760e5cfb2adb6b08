// Package doctor says what a cluster supports and whether it really enforces a values file's rules.
//
// For each rule it compares what is installed with what the values render to, looks for requests that the engine never
// sees, and sends canaries: dry runs of an object that the rule must refuse and of one that it must admit.
// It also looks for the harm that the rules are doing: workloads whose Pods they refuse. It stores nothing.
package doctor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/harness/probe"
	"github.com/lockstep/lockstep/internal/kube"
	"github.com/lockstep/lockstep/internal/tenancy"
)

// Report is the outcome, in the shape of `doctor -o json`.
type Report struct {
	Version string `json:"version"`
	// Engine is the one to use: "cel", "rego" or "none".
	Engine string `json:"engine"`
	// Features has null for what is unknown. Evidence says where each answer comes from.
	Features map[string]*bool        `json:"features"`
	Evidence map[string]probe.Answer `json:"evidence"`
	Release  string                  `json:"release,omitempty"`
	Rules    []RuleReport            `json:"rules"`
	// Gaps are those of the release that belong to no rule of the values: its quotas, and rules left over.
	Gaps []string `json:"gaps"`
	// Faults are the Gaps that fail the release: a namespace lacks its tier's quota or defaults, two tiers claim it, a
	// workload's Pods are being refused, or a workload needs an exception that has ended.
	Faults []string `json:"faults"`
	// Refused are the workloads whose Pods are being refused now. Each is among the Faults too.
	Refused []Refusal `json:"refused"`
	// PodDefaults is what was found in order about those. What was not is among the Gaps.
	PodDefaults []string `json:"podDefaults,omitempty"`
	// Uncovered are the namespaces that have Pods, and no rule that judges them.
	Uncovered []string `json:"uncovered"`
	// Exceptions are those that have ended, end within two weeks, or match nothing. Each is among the Gaps too.
	Exceptions []ExceptionReport `json:"exceptions"`
	// Whatever needs attention in the Budgets is among the Gaps too, as is each of the Overrides.
	Budgets   []tenancy.Account  `json:"budgets"`
	Overrides []tenancy.Override `json:"overrides"`
}

// RuleReport is the outcome for one rule.
type RuleReport struct {
	Rule   string `json:"rule"`
	Policy string `json:"policy"`
	Action string `json:"action"`
	// Engines are those that have the rule installed, "crd" if a CRD carries it, and "static" if files do.
	Engines []string `json:"engines"`
	// Enforced is false unless the rule is known to be in force as the values have it.
	Enforced bool `json:"enforced"`
	// Proved says that both canaries were answered as they must be.
	Proved bool `json:"proved"`
	// Checked is what was found in order.
	Checked []string `json:"checked"`
	Gaps    []string `json:"gaps"`
}

// AllEnforced is the command's verdict.
func (r *Report) AllEnforced() bool {
	for _, rule := range r.Rules {
		if !rule.Enforced {
			return false
		}
	}
	return len(r.Faults) == 0
}

// fail adds gaps that fail the release.
func (r *Report) fail(faults ...string) {
	r.Gaps, r.Faults = append(r.Gaps, faults...), append(r.Faults, faults...)
}

// Examine reports on the cluster and on the plan's rules. If plan is nil, it looks for the Pods that any release refuses.
func Examine(ctx context.Context, client *kube.Client, plan *Plan) (*Report, error) {
	features, err := probe.Detect(ctx, client)
	if err != nil {
		return nil, err
	}
	report := &Report{
		Version: client.Version.GitVersion, Engine: features.Engine(),
		Features: map[string]*bool{}, Evidence: map[string]probe.Answer{}, Rules: []RuleReport{}, Gaps: []string{}, Uncovered: []string{},
		Faults: []string{}, Refused: []Refusal{}, Exceptions: []ExceptionReport{}, Budgets: []tenancy.Account{}, Overrides: []tenancy.Override{},
	}
	for _, answer := range features.Answers {
		report.Features[answer.Name], report.Evidence[answer.Name] = answer.Supported, answer
	}
	if plan == nil {
		return report, report.examineWithoutValues(ctx, client, features.PolicyVersion)
	}

	e, err := newExam(ctx, client, features, plan)
	if err != nil {
		return nil, err
	}
	report.Release = e.release
	var all []*findings
	for _, r := range plan.rules {
		f, err := e.examine(ctx, r)
		if err != nil {
			return nil, err
		}
		all = append(all, f)
	}
	// Only now, because one rule's canary can vouch for the engine of a rule that has none.
	for _, f := range all {
		report.Rules = append(report.Rules, e.conclude(f))
	}
	if err := e.examinePodDefaults(ctx, report); err != nil {
		return nil, err
	}
	return report, e.examineRelease(ctx, report)
}

// examineRelease adds what belongs to no one rule.
func (e *exam) examineRelease(ctx context.Context, report *Report) error {
	grants, err := e.examineBudgets(ctx, report)
	if err != nil {
		return err
	}
	faults, err := e.tierFaults(ctx, grants)
	if err != nil {
		return err
	}
	report.Gaps = append(report.Gaps, e.leftOver()...)
	report.fail(faults...)
	if err := e.examineExceptions(ctx, report, time.Now()); err != nil {
		return err
	}
	if err := report.addRefusals(ctx, e.workloads, e.deniers()); err != nil {
		return err
	}
	uncovered, unseen, err := e.uncovered(ctx)
	report.Gaps, report.Uncovered = append(report.Gaps, unseen...), append(report.Uncovered, uncovered...)
	return err
}

// examineWithoutValues is for whoever is on call, and may not have the values at hand.
func (r *Report) examineWithoutValues(ctx context.Context, client *kube.Client, policyVersion string) error {
	installed, err := listInstalled(ctx, client, policyVersion)
	if err != nil {
		return err
	}
	if action := cmp.Or(installed["cel"].forbidden, installed["rego"].forbidden); action != "" {
		r.Gaps = append(r.Gaps, "not checked: whether Pods are being refused, because you may not "+action+"; pass the values with -f")
	}
	return r.addRefusals(ctx, newWorkloads(client, nil), deniers(slices.Concat(installed["cel"].objects, installed["rego"].objects)))
}
