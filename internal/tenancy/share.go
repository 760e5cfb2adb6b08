package tenancy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/render"
)

// Sharing is how the budgets are shared out once sync has done its work.
type Sharing struct {
	// Grants are by namespace. They are for those in a budget whose quota sync may change.
	Grants map[string]Grant
	// Granted is the sum of each budget's quotas, by the budget's name.
	Granted map[string]corev1.ResourceList
}

// Grant is the quota of a namespace in a budget.
type Grant struct {
	Hard corev1.ResourceList
	// Reason says why Hard is less than the tier's quota, and Budget names the one that it is about.
	Reason, Budget string
	// Waiting says that the namespace has no share at all.
	Waiting bool
	// Kept is the part of Hard that the namespace holds already.
	Kept corev1.ResourceList
}

// Limit puts the grant in place of the tier's quota, if the object is that quota and the grant is less.
func (g Grant) Limit(object *unstructured.Unstructured) {
	if g.Reason == "" || Kind(object.GetKind()) != ResourceQuota {
		return
	}
	hard := map[string]any{}
	for entry, amount := range g.Hard {
		hard[string(entry)] = amount.String()
	}
	object.Object["spec"] = map[string]any{"hard": hard}
}

// ledger is a budget, and what has been granted from it so far.
type ledger struct {
	name string
	render.Budget
	granted corev1.ResourceList
}

// member is a namespace and its budgets.
type member struct {
	Namespace
	ledgers []*ledger
	want    corev1.ResourceList
}

// Share divides each budget. First every namespace keeps what it holds, as far as its tier still allows, and the listed tenants
// get their quotas. What is left then goes to those that lack some or all of their tier's quota, oldest first.
func Share(values *render.Resolved, state *State) Sharing {
	sharing := Sharing{Grants: map[string]Grant{}, Granted: map[string]corev1.ResourceList{}}
	var ledgers []*ledger
	for _, name := range slices.Sorted(maps.Keys(values.Budgets)) {
		sharing.Granted[name] = zeros(values.Budgets[name].Quota)
		ledgers = append(ledgers, &ledger{name, values.Budgets[name], sharing.Granted[name]})
	}
	memberOf := func(namespace Namespace) member {
		return member{Namespace: namespace, ledgers: slices.DeleteFunc(slices.Clone(ledgers), func(l *ledger) bool { return !l.Has(namespace.Name) })}
	}
	for name, tenant := range values.Tenants {
		if _, exists := state.Namespaces[name]; !exists {
			memberOf(Namespace{Name: name}).charge(tenant.Quota)
		}
	}

	var queue []member
	for _, namespace := range state.Namespaces {
		m := memberOf(namespace)
		if len(m.ledgers) == 0 {
			continue
		}
		place, quota := values.Namespace(m.Name, m.Labels), state.Objects[Key{m.Name, ResourceQuota}]
		m.want = place.Quota
		switch fixed := !mayChange(values, state, quota) || m.Ending; {
		case place.By == render.Listed && fixed:
			m.charge(larger(m.want, quota.Hard))
		case fixed, place.Tier == "" && !mayRemove(values):
			m.charge(quota.Hard)
		case place.By == render.Listed:
			m.charge(m.want)
			sharing.Grants[m.Name] = Grant{Hard: m.want, Kept: m.kept(quota.Hard)}
		case place.Tier != "":
			grant := m.hold(state.held(namespace, quota))
			m.charge(grant.Kept)
			sharing.Grants[m.Name], queue = grant, append(queue, m)
		}
	}

	slices.SortFunc(queue, func(a, b member) int { return byAge(a.Namespace, b.Namespace) })
	var unserved []member
	for _, m := range queue {
		kept := sharing.Grants[m.Name].Kept
		more := m.lack(kept)
		if _, reason := m.obstacle(more); reason != "" {
			unserved = append(unserved, m)
			continue
		}
		m.charge(more)
		sharing.Grants[m.Name] = Grant{Hard: m.want, Kept: kept}
	}
	// A reason is worded from the final sums, so that the next pass finds the same one and has nothing to write.
	for _, m := range unserved {
		grant := sharing.Grants[m.Name]
		grant.Budget, grant.Reason = m.obstacle(m.lack(grant.Kept))
		sharing.Grants[m.Name] = grant
	}
	return sharing
}

// byAge goes by name within a second, which is as exact as a creationTimestamp is.
func byAge(a, b Namespace) int {
	return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
}

// held is the quota that was granted to a namespace. An edit neither gains a share nor gives one up.
func (s *State) held(namespace Namespace, quota Object) corev1.ResourceList {
	if share, known := s.Shares[namespace.UID]; known && (quota.Owner == Nobody || quota.Edited) {
		return share
	}
	if quota.Edited && quota.Waiting != "" {
		return nil
	}
	return quota.Hard
}

// hold gives what a namespace has before anything more is granted. It has a share if its quota caps an entry of a budget, and is
// not all zeros.
func (m member) hold(held corev1.ResourceList) Grant {
	quotas, capped := []corev1.ResourceList{m.want}, false
	for _, l := range m.ledgers {
		quotas = append(quotas, l.Quota)
		for entry := range l.Quota {
			_, _, found := amountOf(held, entry)
			capped = capped || found
		}
	}
	if !capped || allZero(held) {
		nothing := zeros(quotas...)
		return Grant{Hard: nothing, Kept: nothing, Waiting: true}
	}
	kept := m.kept(held)
	return Grant{Hard: kept, Kept: kept}
}

// kept is the wanted quota, with no more than is held of whatever a budget caps.
func (m member) kept(held corev1.ResourceList) corev1.ResourceList {
	kept := corev1.ResourceList{}
	maps.Copy(kept, m.want)
	for _, l := range m.ledgers {
		for entry := range l.Quota {
			name, wanted, isWanted := amountOf(kept, entry)
			if _, amount, isHeld := amountOf(held, entry); isHeld && (!isWanted || amount.Cmp(wanted) < 0) {
				kept[name] = amount
			}
		}
	}
	return kept
}

// lack is what must be added to the kept quota to make it the wanted one.
func (m member) lack(kept corev1.ResourceList) corev1.ResourceList {
	more := m.want.DeepCopy()
	for entry, amount := range more {
		amount.Sub(kept[entry])
		more[entry] = amount
	}
	return more
}

// obstacle says why the namespace cannot have more, unless it can. The reason has no figure that changes as others come and go.
func (m member) obstacle(more corev1.ResourceList) (budget, reason string) {
	for _, l := range m.ledgers {
		for _, entry := range entries(l.Quota) {
			name, amount, found := amountOf(more, entry)
			if !found {
				return l.name, fmt.Sprintf("the budget %s caps %s, which the quota of the namespace's tier lacks", l.name, entry)
			}
			total := l.granted[entry].DeepCopy()
			if total.Add(amount); amount.Sign() > 0 && total.Cmp(l.Quota[entry]) > 0 {
				return l.name, fmt.Sprintf("the budget %s has no room for %s %s within its %s", l.name, entry, m.want.Name(name, ""), l.Quota.Name(entry, ""))
			}
		}
	}
	return "", ""
}

func (m member) charge(quota corev1.ResourceList) {
	for _, l := range m.ledgers {
		addTo(l.granted, quota)
	}
}

// larger is the first quota, with the second's amount wherever that is more.
func larger(first, second corev1.ResourceList) corev1.ResourceList {
	out := first.DeepCopy()
	for entry, amount := range first {
		if _, other, _ := amountOf(second, entry); other.Cmp(amount) > 0 {
			out[entry] = other
		}
	}
	return out
}
