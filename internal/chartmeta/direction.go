package chartmeta

// DataFile is the path, among the charts' files, of what the rules chart knows of a policy.
func DataFile(policy string) string { return "lockstep/charts/compiled/policies/" + policy + ".json" }

// What a change can do to a rule. With Both, it may refuse some objects that it admitted, and admit some that it refused.
const (
	Tightens = "tightens"
	Loosens  = "loosens"
	Both     = "both"
)

// AllowsAny is the Direction.Empty of a list that, while it is empty, stands for every entry.
const AllowsAny = "any"

// The ways in which Direction.As can read a text.
const (
	AsImages   = "images"
	AsPaths    = "paths"
	AsDomains  = "domains"
	AsDuration = "duration"
)

// Direction is what a policy declares about a change to one of its parameters, for `lockstep diff`.
type Direction struct {
	// More is what a higher number does, or true, a later value of an enum, or a further entry of a list. In a mapping, it
	// is about the value under a key.
	More string `json:"more,omitempty" yaml:"more"`
	// Key is what a further key of a mapping does.
	Key string `json:"key,omitempty" yaml:"key"`
	// Empty is AllowsAny, or Both for a list that means something else altogether while it is empty.
	Empty string `json:"empty,omitempty" yaml:"empty"`
	// Wildcard is an entry of a list that stands for every entry.
	Wildcard string `json:"wildcard,omitempty" yaml:"wildcard"`
	// As says that a text is a duration, or that each entry of a list covers the names under it.
	As string `json:"as,omitempty" yaml:"as"`
}

// Directions are those of what a policy reads of its namespace. Each is a mapping from resources to quantities.
type Directions struct {
	Quota             Direction `json:"quota,omitzero" yaml:"quota"`
	ContainerDefaults Direction `json:"containerDefaults,omitzero" yaml:"containerDefaults"`
}
