package report

import (
	"fmt"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/command/survey"
	"github.com/lockstep/lockstep/internal/diag"
)

// Stranded lists the namespaces that a budget would leave waiting although they run Pods.
func (s Summary) Stranded() []check.Waiting { return waitingOf(s.Effects, true) }

func waitingOf(effects *check.Effects, withPods bool) (found []check.Waiting) {
	if effects == nil {
		return nil
	}
	for _, w := range effects.Waiting {
		if (w.Pods > 0) == withPods {
			found = append(found, w)
		}
	}
	return found
}

// tenancyNotes are the effects of the budgets and the NetworkPolicies that fail no check.
func tenancyNotes(effects *check.Effects) (notes []string) {
	for _, i := range effects.NetworkPolicies {
		notes = append(notes, isolated(i))
	}
	for _, w := range waitingOf(effects, false) {
		notes = append(notes, waiting(w))
	}
	return notes
}

func waiting(w check.Waiting) string {
	text := within(w.Cluster) + fmt.Sprintf("namespace %s would wait with a quota of 0, because %s", w.Namespace, w.Reason)
	if w.Pods > 0 {
		text += fmt.Sprintf("; its %s could not be replaced, so raise the budget or take the namespace out of it", Count(w.Pods, "Pod"))
	}
	return text
}

func isolated(i check.Isolated) string {
	return within(i.Cluster) + fmt.Sprintf("namespace %s would gain a NetworkPolicy, which cuts off at once the traffic that it does not allow", i.Namespace)
}

func (s *sarif) addTenancy(effects *check.Effects) {
	for _, w := range effects.Waiting {
		level := "note"
		if w.Pods > 0 {
			level = "error"
		}
		s.result("ResourceQuota/waiting", level, waiting(w), s.at(diag.Pos{}, sarifLogical{w.Namespace, "namespace"}), w.Cluster)
	}
	for _, i := range effects.NetworkPolicies {
		s.result("NetworkPolicy/gained", "note", isolated(i), s.at(diag.Pos{}, sarifLogical{i.Namespace, "namespace"}), i.Cluster)
	}
}

// budgetLines has a survey's budgets, and the objects of other tools that override the tiers'.
func budgetLines(s *survey.Report) (lines []string) {
	for _, account := range s.Budgets {
		lines = append(lines, fmt.Sprintf("Budget %s: %s", account.Name, account.Summary()))
		for _, remark := range account.Remarks() {
			lines = append(lines, "note: "+remark)
		}
	}
	for _, override := range s.Overrides {
		lines = append(lines, "note: "+override.String())
	}
	return lines
}

// BudgetLines is for the page's template.
func (p surveyPage) BudgetLines() []string { return budgetLines(p.Report) }
