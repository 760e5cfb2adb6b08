package diff

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/workload"
)

// finding is one difference between the sides.
type finding struct {
	// text is a sentence without its end. If the finding is local, the names of its places follow.
	text  string
	local bool
	// remark is a further sentence, such as why the finding is opaque.
	remark string
	ways   ways
	// tentative marks a difference in what a namespace gets. That has an entry of its own, and most rules that read it are
	// not moved by it, so it alone makes an entry for a rule only with a witness.
	tentative bool
	// guises say what a request needs to be touched by the finding. With none, any request in the rule's scope may be.
	guises []guise
	places []*place
}

// guise is what a request needs beside its object's spec.
type guise struct {
	name, container, user, group string
	// labels go with those of the rule on both sides, unless they are the request's ownLabels.
	labels    map[string]string
	ownLabels bool
	kind      workload.Kind
	at        time.Time
	update    bool
	// params are those of exceptions, from which further canaries are made.
	params []json.RawMessage
}

// findings gathers those that read alike, in whatever place, into one.
type findings struct {
	list   []*finding
	byText map[string]*finding
}

func (all *findings) add(at *place, found ...finding) {
	for _, f := range found {
		known := all.byText[f.text]
		if known == nil {
			if all.byText == nil {
				all.byText = map[string]*finding{}
			}
			known = &f
			all.list, all.byText[f.text] = append(all.list, known), known
		}
		if f.ways&^known.ways != 0 {
			known.ways, known.guises = known.ways|f.ways, slices.Concat(known.guises, f.guises)
		}
		if n := len(known.places); at != nil && (n == 0 || known.places[n-1] != at) {
			known.places = append(known.places, at)
		}
	}
}

func (all *findings) ways() (sum ways) {
	for _, f := range all.list {
		sum |= f.ways
	}
	return sum
}

func (all *findings) sentences() []string {
	sentences := make([]string, len(all.list))
	for i, f := range all.list {
		sentences[i] = f.text
		if f.local {
			sentences[i] += " in " + placeNames(f.places)
		}
		if sentences[i] += "."; f.remark != "" {
			sentences[i] += " " + f.remark
		}
	}
	return sentences
}

// locally marks findings as being about some places only.
func locally(found []finding, tentative bool) []finding {
	for i := range found {
		found[i].local, found[i].tentative = true, tentative
	}
	return found
}
