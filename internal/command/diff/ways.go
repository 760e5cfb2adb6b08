package diff

import "github.com/lockstep/lockstep/internal/chartmeta"

// ways is a set of what a difference may do to verdicts.
type ways uint8

const (
	tighter ways = 1 << iota
	looser
	// opaque marks a difference of which nothing is known.
	opaque

	either  = tighter | looser
	unknown = either | opaque
)

// declared reads a word of a chartmeta.Direction.
func declared(word string) ways {
	switch word {
	case chartmeta.Tightens:
		return tighter
	case chartmeta.Loosens:
		return looser
	case chartmeta.Both:
		return either
	}
	return unknown
}

func (w ways) direction() string {
	switch w {
	case tighter:
		return chartmeta.Tightens
	case looser:
		return chartmeta.Loosens
	case either:
		return chartmeta.Both
	}
	return Unknown
}

func (w ways) verb() string {
	return map[ways]string{tighter: "tighten", looser: "loosen"}[w]
}

// reversed is what the opposite change does.
func (w ways) reversed() ways {
	if w == tighter || w == looser {
		return either &^ w
	}
	return w
}

// times is w for a positive sign, its reverse for a negative one, and nothing for zero.
func (w ways) times(sign int) ways {
	switch {
	case sign > 0:
		return w
	case sign < 0:
		return w.reversed()
	}
	return 0
}
