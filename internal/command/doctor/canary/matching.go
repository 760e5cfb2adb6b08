package canary

import (
	"fmt"
	"regexp/syntax"
	"strings"
	"unicode"
)

// matching gives a short text that a regular expression matches, and that is a label's value if it can be.
func matching(args []any) (any, error) {
	pattern, err := syntax.Parse(fmt.Sprint(args[0]), syntax.Perl)
	if err != nil {
		return nil, err
	}
	return example(pattern), nil
}

func example(pattern *syntax.Regexp) string {
	switch pattern.Op {
	case syntax.OpLiteral:
		return string(pattern.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		for i := 0; i < len(pattern.Rune); i += 2 {
			for c := pattern.Rune[i]; c <= min(pattern.Rune[i+1], unicode.MaxASCII); c++ {
				if unicode.IsLetter(c) || unicode.IsDigit(c) {
					return string(c)
				}
			}
		}
		return "-"
	case syntax.OpCapture, syntax.OpAlternate, syntax.OpPlus, syntax.OpStar:
		return example(pattern.Sub[0])
	case syntax.OpRepeat:
		return strings.Repeat(example(pattern.Sub[0]), pattern.Min)
	case syntax.OpConcat:
		var text strings.Builder
		for _, part := range pattern.Sub {
			text.WriteString(example(part))
		}
		return text.String()
	}
	return ""
}
