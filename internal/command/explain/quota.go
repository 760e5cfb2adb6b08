package explain

import (
	"fmt"
	"maps"
	"math/big"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

type quotaObject struct {
	corev1.ResourceQuota
	unreadable map[corev1.ResourceName]string
}

// quotaVersions is a quota as a manifest declares it, as a cluster has it, or both: then the manifest is about to be
// applied, so its limits meet the cluster's usage.
type quotaVersions struct{ declared, stored *quotaObject }

type quota struct {
	source string
	scopes []corev1.ScopedResourceSelectorRequirement
	bounds []bound
}

// bound is one entry of a quota.
type bound struct {
	name       corev1.ResourceName
	hard, used resource.Quantity
	counted    bool   // used is known, not taken for zero
	doubt      string // why staying below hard proves nothing
	idle       bool   // and why going above it proves nothing either
}

func (e *inquiry) namespaceQuotas() []quota {
	var all []quota
	for _, name := range sortedKeys(e.quotas[e.namespace]) {
		all = append(all, e.quotas[e.namespace][name].resolve())
	}
	return all
}

func (v quotaVersions) resolve() quota {
	current := v.declared
	if current == nil {
		current = v.stored
	}
	q := quota{source: quotaKind + "/" + current.Name}
	for _, scope := range current.Spec.Scopes {
		q.scopes = append(q.scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	if selector := current.Spec.ScopeSelector; selector != nil {
		q.scopes = append(q.scopes, selector.MatchExpressions...)
	}
	names := corev1.ResourceList{}
	maps.Copy(names, current.Status.Hard)
	maps.Copy(names, current.Spec.Hard)
	for _, name := range sortedKeys(names) {
		b := bound{name: name, hard: names[name]}
		if v.stored != nil {
			b.used, b.counted = v.stored.Status.Used[name]
			b.doubt = v.stored.unreadable[name]
		}
		if reason, unreadable := current.unreadable[name]; unreadable {
			b.doubt, b.idle = reason, true
		} else if v.declared == nil {
			b.checkFreshness(v.stored)
		}
		q.bounds = append(q.bounds, b)
	}
	return q
}

// checkFreshness compares a spec with its status. The server enforces the status, which the quota controller is about
// to change, so only what breaks both is certain.
func (b *bound) checkFreshness(q *quotaObject) {
	wanted, inSpec := q.Spec.Hard[b.name]
	enforced, inStatus := q.Status.Hard[b.name]
	switch {
	case !inStatus:
		b.doubt, b.idle = fmt.Sprintf("stale quota: the quota controller has not yet taken up %s", b.name), true
	case !inSpec:
		b.doubt, b.idle = fmt.Sprintf("stale quota: %s has left its spec but is still in its status", b.name), true
	case wanted.Cmp(enforced) != 0:
		b.doubt = fmt.Sprintf("stale quota: %s is %s in its spec but %s in its status", b.name, &wanted, &enforced)
		if enforced.Cmp(wanted) > 0 {
			b.hard = enforced
		}
	case !b.counted:
		b.doubt = fmt.Sprintf("stale quota: the usage of %s is not counted yet, and until it is the server refuses what it covers", b.name)
	}
}

func (b bound) remaining() resource.Quantity {
	left := b.hard.DeepCopy()
	if left.Sub(b.used); left.Sign() < 0 {
		return resource.Quantity{}
	}
	return left
}

// room is how many times need still fits.
func (b bound) room(need resource.Quantity) *big.Int {
	rational := func(q resource.Quantity) *big.Rat {
		r, _ := new(big.Rat).SetString(q.AsDec().String())
		return r
	}
	times := new(big.Rat).Quo(rational(b.remaining()), rational(need))
	return new(big.Int).Quo(times.Num(), times.Denom())
}

// charge tests one bound against a need, which may be only a lower bound on the real one. subject names who needs it.
func (e *inquiry) charge(p *possibility, q quota, b bound, need resource.Quantity, lowerBound bool, subject string) {
	e.constrained = true
	if b.doubt != "" {
		e.doubt(q.source, b.doubt)
	} else if !b.counted {
		e.note("%s comes without its usage, so the whole quota counts as free", q.source)
	}
	// The server does not hold a need of zero against a quota, even one that is overdrawn.
	if b.idle || need.Sign() <= 0 || need.Cmp(b.remaining()) <= 0 {
		return
	}
	usage := fmt.Sprintf("%s of %s used", inUnitsOf(b.used, b.hard), &b.hard)
	if !b.counted {
		usage = "the whole quota"
	}
	message := func(needs string) string {
		if left := b.remaining(); isCount(b.name) && left.IsZero() {
			return fmt.Sprintf("%s is at its limit (%s of %s used), and %s %s %s", b.name, &b.used, &b.hard, subject, needs, &need)
		}
		return fmt.Sprintf("would exceed %s: %s %s %s, %s remains (%s)",
			b.name, subject, needs, inUnitsOf(need, b.hard), inUnitsOf(b.remaining(), b.hard), usage)
	}
	found := breach{
		Finding: Finding{Reason: ExceedsQuota, Source: q.source, Message: message("needs")},
		subject: string(b.name), need: need, atLeast: message("needs at least"),
	}
	if lowerBound {
		found.Message = found.atLeast
	}
	p.breaches = append(p.breaches, found)
}

func isCount(name corev1.ResourceName) bool {
	return name == corev1.ResourcePods || strings.HasPrefix(string(name), "count/") || strings.HasSuffix(string(name), string(corev1.ResourcePersistentVolumeClaims))
}

// inUnitsOf writes an amount exactly, in binary units beside a binary limit and in decimal ones beside a decimal limit.
func inUnitsOf(amount, limit resource.Quantity) string {
	format := limit.Format
	if limit.IsZero() {
		format = amount.Format
	}
	if format != resource.BinarySI {
		format = resource.DecimalSI
	}
	amount = amount.DeepCopy()
	return resource.NewDecimalQuantity(*amount.AsDec(), format).String()
}
