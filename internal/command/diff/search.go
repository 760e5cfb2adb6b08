package diff

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/command/doctor/canary"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/workload"
)

// These bound the search for one rule. It costs a witness to reach one, and never gives a wrong direction.
const (
	mostTrials = 3000
	// mostPlaces and mostGuises are for each finding.
	mostPlaces, mostGuises = 4, 6
	// mostModels is how many canaries that keep a rule are tried, to complete another.
	mostModels = 24
	// mostSpoilt is how many witnesses that other rules refuse are passed over, in the hope of one that none does.
	mostSpoilt = 20
)

// witness is an object on which the two sides of a rule differ.
type witness struct {
	object *unstructured.Unstructured
	Verdict
}

// search looks for a rule's witnesses.
type search struct {
	*comparison
	pair
	found  map[ways]*witness
	spoilt map[ways]int
	trials int
}

// setting is the circumstances in which candidates are tried.
type setting struct {
	*place
	guise
	wanted ways
}

// findWitnesses tries the canaries for every finding, and then the policy's cases.
func (c *comparison) findWitnesses(ctx context.Context, p pair, found *findings) (map[ways]*witness, error) {
	s := &search{comparison: c, pair: p, found: map[ways]*witness{}, spoilt: map[ways]int{}}
	for _, withCases := range []bool{false, true} {
		for _, f := range found.list {
			if s.isDone(f.ways) || withCases && f.tentative {
				continue
			}
			guises := f.guises[:min(len(f.guises), mostGuises)]
			if len(guises) == 0 {
				guises = []guise{{}}
			}
			for _, at := range s.unlike(f.places) {
				for _, g := range guises {
					if err := s.tryAll(ctx, setting{at, g, f.ways}, withCases); err != nil {
						return nil, err
					}
				}
			}
		}
	}
	return s.found, nil
}

func (s *search) isDone(wanted ways) bool {
	lacks := func(way ways) bool {
		w := s.found[way]
		return wanted&way != 0 && (w == nil || w.AlsoRefusedBy != nil && s.spoilt[way] < mostSpoilt)
	}
	return s.trials >= mostTrials || !lacks(tighter) && !lacks(looser)
}

// unlike picks places that differ in their tiers, their exceptions or a quota of their own, since each can hide a finding.
func (s *search) unlike(places []*place) (picked []*place) {
	seen := map[[4]string]bool{}
	for _, at := range places {
		_, exceptions := exceptionsIn(s.comparison.after.Exceptions, at.after)
		own := s.comparison.after.Tenants[at.name].Objects["ResourceQuota"]
		if key := [4]string{at.before.Tier, at.after.Tier, exceptions, own}; !seen[key] {
			seen[key] = true
			if picked = append(picked, at); len(picked) == mostPlaces {
				break
			}
		}
	}
	return picked
}

// half is one side of a rule, in one place.
type half struct {
	*Side
	// rule is nil on a side that lacks it.
	rule      *render.Rule
	namespace render.Namespace
}

func (h half) policy() *policy { return h.policies[h.rule.Policy] }

func (s *search) halves(at *place) (before, after half) {
	return half{s.comparison.before, s.pair.before, at.before}, half{s.comparison.after, s.pair.after, at.after}
}

// present gives the halves that have the rule, the new one first.
func (s *search) present(at *place) []half {
	before, after := s.halves(at)
	return slices.DeleteFunc([]half{after, before}, func(h half) bool { return h.rule == nil })
}

func (s *search) tryAll(ctx context.Context, in setting, withCases bool) error {
	if s.isDone(in.wanted) {
		return nil
	}
	canaries := s.canaries(in)
	candidates, models := distinct(canaries.candidates), canaries.admit[:min(len(canaries.admit), mostModels)]
	if withCases {
		candidates = s.cases(in.place)
	}
	for _, c := range candidates {
		if s.isDone(in.wanted) {
			break
		}
		if in.update && c.old == nil {
			c.old = canaries.violator
		}
		refused, err := s.try(ctx, in, c)
		if err != nil {
			return err
		}
		if !refused {
			continue
		}
		// What both sides refuse may only lack something that has not changed.
		complete := func(model *unstructured.Unstructured) candidate {
			return candidate{canary.Like(c.object, model), c.old, c.subresource}
		}
		for _, completed := range distinct(each(models, complete)) {
			if _, err := s.try(ctx, in, completed); err != nil {
				return err
			}
		}
	}
	return nil
}

// canaries are those of both sides, a blank object, and one at the edge of each default limit.
func (s *search) canaries(in setting) (all hatched) {
	for _, h := range s.present(in.place) {
		sets := []json.RawMessage{h.rule.Params}
		// An exception's params are laid over the new rule's, so they may not fit another policy.
		if in.params != nil && h.policy().Digest == s.present(in.place)[0].policy().Digest {
			sets = append(slices.Clone(in.params), sets...)
		}
		for _, params := range sets {
			more := s.hatch(h, params)
			all = hatched{append(all.admit, more.admit...), append(all.candidates, more.candidates...), cmp.Or(all.violator, more.violator)}
		}
	}
	kind := in.kind
	if kind.Kind == "" {
		kind = s.usualKind()
	}
	all.candidates = append(all.candidates, candidate{object: blank(kind)})
	for _, limits := range []corev1.ResourceList{in.before.CertainDefaults.Limits, in.after.CertainDefaults.Limits} {
		if hasPod(kind) && len(limits) > 0 {
			all.candidates = append(all.candidates, candidate{object: requesting(kind, limits)})
		}
	}
	return all
}

// hatch goes on without canaries that fail, as one can for a very long list.
func (s *search) hatch(h half, params json.RawMessage) hatched {
	canaries, err := h.hatch(params)
	if err != nil {
		s.note("Some canaries of the policy %s cannot be used as witnesses: %v", h.rule.Policy, err)
	}
	return canaries
}

func (s *search) cases(at *place) (all []candidate) {
	for _, h := range slices.CompactFunc(s.present(at), func(a, b half) bool { return a.policy().Dir == b.policy().Dir }) {
		more, err := h.policy().cases()
		if all = append(all, more...); err != nil {
			s.note("The cases of the policy %s cannot be used as witnesses: %v", h.rule.Policy, err)
		}
	}
	return all
}

// usualKind is the Deployment, or else the first kind with a Pod template that the rule judges. A bare Pod is no good witness,
// because a cluster gives it defaults before the rule sees it.
func (s *search) usualKind() (usual workload.Kind) {
	for _, r := range s.either().Resources {
		if kind := kindIn(s.either(), r.KindGroup, r.Kind); kind.PodTemplate != nil && (usual.Kind == "" || kind.Kind == "Deployment") {
			usual = kind
		}
	}
	return usual
}
