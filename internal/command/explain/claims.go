package explain

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/lockstep/lockstep/internal/apiserver"
)

// nextOrdinalClaims returns the claims that a StatefulSet's next new Pod brings: those of the first ordinal, past the
// Pods that it has, for which one is not known to exist.
func (e *inquiry) nextOrdinalClaims() []*unstructured.Unstructured {
	first, end := apiserver.Ordinals(e.object)
	if len(apiserver.OrdinalClaims(e.object, first)) == 0 {
		return nil
	}
	running, _, _ := unstructured.NestedInt64(e.object.Object, "status", "replicas")
	next := first + running
	for ordinal := next; ordinal < max(end, next+1); ordinal++ {
		claims := slices.DeleteFunc(apiserver.OrdinalClaims(e.object, ordinal), func(claim *unstructured.Unstructured) bool {
			return e.claims[types.NamespacedName{Namespace: e.namespace, Name: claim.GetName()}]
		})
		if len(claims) > 0 {
			return claims
		}
	}
	e.note("its PersistentVolumeClaims exist already")
	return nil
}

type claim struct {
	corev1.PersistentVolumeClaim
	choseClass  bool
	conditional bool
	refusals    []Finding
}

// judgeClaims judges the claims that come with one Pod together, since each takes from what the next one finds.
func (e *inquiry) judgeClaims(certain, conditional []*unstructured.Unstructured) {
	var claims []claim
	for i, u := range slices.Concat(certain, conditional) {
		c := claim{choseClass: apiserver.HasStorageClass(u), conditional: i >= len(certain)}
		if err := fromUnstructured(u, &c.PersistentVolumeClaim); err != nil {
			e.doubt(e.self(), "unparsable value: "+err.Error())
			return
		}
		decoded := u.DeepCopy()
		e.decoder.Decode(decoded) // for a claim's defaults; its template has been checked
		c.refusals = e.refusals(decoded, e.creator)
		claims = append(claims, c)
	}
	if claims == nil {
		return
	}
	quotas := e.namespaceQuotas()
	var all []*possibility
	for _, class := range e.storageClasses(claims, quotas) {
		p := &possibility{assumptions: []string{class.assumption}}
		for _, c := range claims {
			from := len(p.breaches)
			p.refuse(c.refusals)
			e.checkClaimRanges(p, c)
			markConditional(p, from, c.conditional)
		}
		for _, q := range quotas {
			for _, b := range q.bounds {
				e.chargeClaims(p, q, b, claims, class.value)
			}
		}
		all = append(all, p)
	}
	e.conclude(all)
}

func (e *inquiry) storageClasses(claims []claim, quotas []quota) []choice[string] {
	var named []string
	for _, q := range quotas {
		for _, b := range q.bounds {
			if class, _, found := strings.Cut(string(b.name), apiserver.ClassInfix); found {
				named = append(named, class)
			}
		}
	}
	omitted := slices.IndexFunc(claims, func(c claim) bool { return !c.choseClass })
	if omitted < 0 || named == nil {
		return []choice[string]{{}}
	}
	known, _ := e.environment.DefaultStorageClass()
	return e.defaultClasses(apiserver.StorageClass, known, named, fmt.Sprintf("claim %q names no storage class", claims[omitted].Name))
}

// checkClaimRanges mirrors PersistentVolumeClaimValidateLimitFunc, which looks at requests only.
func (e *inquiry) checkClaimRanges(p *possibility, c claim) {
	requests := corev1.ResourceRequirements{Requests: c.Spec.Resources.Requests}
	for _, r := range e.namespaceRanges() {
		for _, item := range r.Spec.Limits {
			if item.Type != corev1.LimitTypePersistentVolumeClaim {
				continue
			}
			e.constrained = true
			if reason, unreadable := r.unreadable[corev1.ResourceStorage]; unreadable {
				e.doubt(r.source(), reason)
			}
			check := rangeCheck{p, r, item, func(name corev1.ResourceName) bool { return e.unreadable[name] }}
			check.part(part{fmt.Sprintf("claim %q", c.Name), requests, requests}, request)
		}
	}
}

func (e *inquiry) chargeClaims(p *possibility, q quota, b bound, claims []claim, defaultClass string) {
	var need resource.Quantity
	var charged []string
	conditional := false
	for _, c := range claims {
		amount, counts := c.usage(b.name, defaultClass)
		if !counts {
			continue
		}
		holds, unknown := q.applies(c.traits())
		if unknown != "" {
			e.doubt(q.source, unknown)
		}
		if holds {
			need.Add(amount)
			charged, conditional = append(charged, fmt.Sprintf("%q", c.Name)), conditional || c.conditional
		}
	}
	if charged == nil {
		return
	}
	defer markConditional(p, len(p.breaches), conditional)
	subject := "claim " + charged[0]
	if len(charged) > 1 {
		subject = "the set of claims " + strings.Join(charged, ", ")
	}
	e.charge(p, q, b, need, !isCount(b.name) && e.unreadable[corev1.ResourceStorage], subject)
}

// markConditional marks the breaches from an index on.
func markConditional(p *possibility, from int, conditional bool) {
	const condition = "; conditional: only a claim that does not exist yet is created"
	for i := from; conditional && i < len(p.breaches); i++ {
		b := &p.breaches[i]
		b.Conditional, b.Message = true, b.Message+condition
		if b.atLeast != "" {
			b.atLeast += condition
		}
	}
}

// usage mirrors the claim evaluator's Usage, for one entry of a quota.
func (c claim) usage(entry corev1.ResourceName, defaultClass string) (amount resource.Quantity, counts bool) {
	class, annotated := c.Annotations[corev1.BetaStorageClassAnnotation]
	if !c.choseClass {
		class = defaultClass
	} else if !annotated {
		class = *c.Spec.StorageClassName
	}
	switch corev1.ResourceName(strings.TrimPrefix(string(entry), class+apiserver.ClassInfix)) {
	case corev1.ResourcePersistentVolumeClaims, "count/" + corev1.ResourcePersistentVolumeClaims:
		return one(), true
	case corev1.ResourceRequestsStorage:
		amount = c.Spec.Resources.Requests[corev1.ResourceStorage].DeepCopy()
		amount.RoundUp(0)
		return amount, true
	default:
		return amount, false
	}
}

func (c claim) traits() traits {
	class := ""
	if c.Spec.VolumeAttributesClassName != nil {
		class = *c.Spec.VolumeAttributesClassName
	}
	return traits{classes: map[corev1.ResourceQuotaScope]string{corev1.ResourceQuotaScopeVolumeAttributesClass: class}}
}
