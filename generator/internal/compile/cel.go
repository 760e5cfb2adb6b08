package compile

import (
	"slices"
	"strconv"
	"strings"
)

// These write CEL, leaving out what a constant settles.

func and(tests ...string) string { return strings.Join(settle(tests, "true", "false"), " && ") }

func or(tests ...string) string {
	if tests = settle(tests, "false", "true"); len(tests) > 1 {
		return "(" + strings.Join(tests, "\n  || ") + ")"
	}
	return tests[0]
}

func settle(tests []string, neutral, decisive string) []string {
	if slices.Contains(tests, decisive) {
		return []string{decisive}
	}
	if tests = slices.DeleteFunc(slices.Clone(tests), func(test string) bool { return test == neutral }); len(tests) == 0 {
		return []string{neutral}
	}
	return tests
}

// among is oneOfTexts, where "*" stands for anything.
func among(value string, texts []string) string {
	if slices.Contains(texts, "*") {
		return "true"
	}
	return oneOfTexts(value, texts)
}

func oneOfTexts(value string, texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = strconv.Quote(text)
	}
	if len(quoted) == 1 {
		return value + " == " + quoted[0]
	}
	return value + " in [" + strings.Join(quoted, ", ") + "]"
}
