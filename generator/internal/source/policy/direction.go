package policy

import (
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/diag"
)

// checkDirection refuses a declaration that cannot apply to its parameter. Whether it is true is for the author to test.
func (r *reader) checkDirection(s Schema) {
	d := s.Direction
	takes := func(key, value string, fits bool, choices ...string) {
		switch {
		case value == "":
		case !fits:
			r.problems.Add(s.Pos, fmt.Sprintf("direction.%s does not go with type %s", key, s.Type), "")
		case choices != nil:
			r.oneOf(s.Pos, "direction."+key, value, choices)
		}
	}
	effects := []string{chartmeta.Tightens, chartmeta.Loosens, chartmeta.Both}
	takes("more", d.More, s.Type != Patterns, effects...)
	takes("key", d.Key, slices.Contains([]Type{Resources, Ratios, Patterns, Map}, s.Type), effects...)
	takes("empty", d.Empty, s.Type == Array, chartmeta.AllowsAny, chartmeta.Both)
	takes("wildcard", d.Wildcard, s.Type == Array)
	if s.Type == String {
		takes("as", d.As, true, chartmeta.AsDuration)
	} else {
		takes("as", d.As, s.Type == Array, chartmeta.AsImages, chartmeta.AsPaths, chartmeta.AsDomains)
	}
	unordered := slices.Contains([]Type{String, LabelKey, LabelValue, Map}, s.Type) && s.Enum == nil && d.As == ""
	if unordered && (d.More == chartmeta.Tightens || d.More == chartmeta.Loosens) {
		r.problems.Add(s.Pos, fmt.Sprintf("no value of type %s is more than another", s.Type), "write `more: both`, or list the values in order under enum")
	}
}

func (r *reader) checkDirections(pos diag.Pos, d chartmeta.Directions) {
	r.checkDirection(Schema{Pos: pos, Type: Resources, Direction: d.Quota})
	r.checkDirection(Schema{Pos: pos, Type: Resources, Direction: d.ContainerDefaults})
}
