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
	constantBranch := regexp.MustCompile(`(^|[(,:?]|&&|\|\|)\s*(true|false)\s*(\?|&&|\|\|)|&&\s*(true|false)\s*($|[),:?]|&&|\|\|)|\|\|\s*true\b`)
	for rule, kib := range map[string]int{"pool-ref": 3, "game-pool": 8, "game-bounds": 16, "budget": 30} {
		data, err := os.ReadFile("../cel/" + rule + ".yaml")
		require.NoError(t, err)
		text := comment.ReplaceAllString(string(data), "")
		assert.LessOrEqual(t, len(text), kib<<10, rule)
		assert.NotContains(t, text, "needs-judging")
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
			// Indentation is no text to read.
			assert.LessOrEqual(t, len(strings.Join(strings.Fields(expression), " ")), 1000, expression)
			assert.NotRegexp(t, constantBranch, expression)
		}
	}
}
