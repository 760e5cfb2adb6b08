package link

import (
	"fmt"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/source/program"
)

// wording makes a whole message of an author's words.
type wording func(message program.Expr) program.Expr

// refusal gives the wording of a validation, which mentions an exception to it that has ended.
//
// That is added outside the validation's loops, where it would count against the cost limit in each round, and double the
// loops' variants. So only the message can tell which container has failed.
func (l *linker) refusal(v parts, asIs program.Expr) wording {
	hasEnds := l.shared("hasEnds()")
	ended := l.define("ended_"+v.word, "The exceptions to the validation that have ended.",
		l.fill("_0 ? _1 : []", hasEnds, l.withAsIs("endedFor", v, asIs)), program.Origin{})
	return func(message program.Expr) program.Expr {
		mentioned := ended
		if v.container != nil {
			mentioned = l.call("endedForContainer", ended, message)
		}
		return l.sentence(l.fill("_0 + (_1 ? _2 : '')", message, hasEnds, l.call("mentionOf", mentioned)))
	}
}

// withAsIs calls a function of lib/exception.yaml with a validation's ID, and whether an exception with asIs counts.
func (l *linker) withAsIs(function string, v parts, asIs program.Expr) program.Expr {
	return l.call(function, l.shared(program.Quote(v.ID)), l.join("&&", l.shared("hasAsIs()"), asIs))
}

// call applies a function of the shipped library to linked expressions.
func (l *linker) call(function string, args ...program.Expr) program.Expr {
	holes := make([]string, len(args))
	for i := range args {
		holes[i] = fmt.Sprint("_", i)
	}
	return l.fill(l.visible[shipped][name{function, true}]+"("+strings.Join(holes, ", ")+")", args...)
}
