package describe

import (
	"encoding/json"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/render"
)

func (p *page) podDefaults(defaults *render.PodDefaults, setter render.Setter) {
	if defaults == nil {
		return
	}
	by := heldBack(setter != render.SetByNobody)
	if setter == render.SetByWebhook {
		by = " (set by the cluster's own webhook)"
	}
	p.add("  Pod defaults%s, for each new Pod without the label %s=%s:", by, chartmeta.DefaultsLabel, chartmeta.DefaultsOff)
	text, _ := json.Marshal(defaults) // it has no value that JSON lacks
	for _, setting := range settings(text) {
		p.detail("  ", setting)
	}
}
