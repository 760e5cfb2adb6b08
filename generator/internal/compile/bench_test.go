package compile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkLongExpression shows how the time grows with the length of an expression: compare ns/term between the sizes.
func BenchmarkLongExpression(b *testing.B) {
	for _, shape := range []struct{ name, term, between, around string }{
		{"or", "object.metadata.name == 'n%d'", " || ", "%s"},
		{"and", "object.metadata.name != 'n%d'", " && ", "%s"},
		{"fields", "object.spec.f%d > 1", " && ", "%s"},
		{"clauses", "(!has(object.spec.f%[1]d) || object.spec.f%[1]d == 1)", " && ", "%s"},
		{"list", "'n%d'", ", ", "object.metadata.name in [%s]"},
	} {
		for _, size := range []int{250, 1000} {
			terms := make([]string, size)
			for i := range terms {
				terms[i] = fmt.Sprintf(shape.term, i)
			}
			input := policyYAML(anyPod, fmt.Sprintf("validations: [{expression: %q}]", fmt.Sprintf(shape.around, strings.Join(terms, shape.between))))
			b.Run(fmt.Sprintf("%s/%d", shape.name, size), func(b *testing.B) {
				for b.Loop() {
					_, err := Files(b.Context(), []string{"-"}, strings.NewReader(input), "Deny")
					require.NoError(b, err)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/term")
			})
		}
	}
}
