package generator_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"sigs.k8s.io/yaml"
)

// TestTheExamplesPoliciesCanBeReviewed reads the committed files, which `generate --check` keeps current.
func TestTheExamplesPoliciesCanBeReviewed(t *testing.T) {
	comment := regexp.MustCompile(`(?m)^ *#.*\n`)
	nextBound := regexp.MustCompile(`\n \+ \b`)
	constantBranch := regexp.MustCompile(`(^|[(,:?]|&&|\|\|)\s*(true|false)\s*(\?|&&|\|\|)|&&\s*(true|false)\s*($|[),:?]|&&|\|\|)|\|\|\s*true\b`)
	for rule, limit := range map[string]int{"pool-ref": 3000, "game-pool": 6000, "game-bounds": 8000, "budget": 12000} {
		data, err := os.ReadFile("../cel/" + rule + ".yaml")
		require.NoError(t, err)
		text := comment.ReplaceAllString(string(data), "")
		assert.LessOrEqual(t, len(text), limit, rule)
		if rule != "pool-ref" {
			assert.NotRegexp(t, `\b(type|isQuantity)\(`, text, "%s judges only kinds that the server has validated", rule)
			assert.LessOrEqual(t, strings.Count(text, "- name: old_"), 3, rule)
		}
		for line := range strings.Lines(text) {
			assert.LessOrEqual(t, len(line), 141, line)
		}

		var policy admissionregistrationv1.ValidatingAdmissionPolicy
		require.NoError(t, yaml.Unmarshal(data, &policy))
		assert.NotEmpty(t, policy.Annotations["lockstep/description"])
		var expressions []string
		for _, v := range policy.Spec.Variables {
			expressions = append(expressions, v.Expression)
		}
		for _, v := range policy.Spec.Validations {
			expressions = append(expressions, v.Expression, v.MessageExpression)
		}
		require.NotEmpty(t, expressions)
		for _, expression := range expressions {
			// Indentation is no text to read, and each bound is read by itself.
			for _, piece := range nextBound.Split(expression, -1) {
				assert.LessOrEqual(t, len(strings.Join(strings.Fields(piece), " ")), 1000, piece)
			}
			assert.NotRegexp(t, constantBranch, expression)
		}
	}
}
