package diag

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// longestChoiceList keeps a fix readable when the choices are thousands of tenants or a Pod's fields.
const longestChoiceList = 12

// Suggest is the fix for an unknown word: the nearest choice, else all of them if they are few, else nothing.
func Suggest(word string, choices []string) string {
	switch best := Nearest(word, choices); {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(choices) == 0 || len(choices) > longestChoiceList:
		return ""
	default:
		return "use one of " + strings.Join(slices.Sorted(slices.Values(choices)), ", ")
	}
}

// Nearest is the choice that word is most likely a slip for, or "" if none is near.
func Nearest(word string, choices []string) string {
	best, bestDistance := "", max(2, utf8.RuneCountInString(word)/3+1)
	for _, choice := range slices.Sorted(slices.Values(choices)) {
		if d := slips(strings.ToLower(word), strings.ToLower(choice)); d < bestDistance {
			best, bestDistance = choice, d
		}
	}
	return best
}

// slips counts the edits between two words, where swapping two letters is one.
func slips(a, b string) int {
	edits := levenshtein.ComputeDistance(a, b)
	if edits == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return 1
	}
	return edits
}
