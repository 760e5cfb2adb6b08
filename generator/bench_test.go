package generator_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator"
)

// BenchmarkRulesChart is what every `check` and `render --engine cel` spends before it reads the values.
func BenchmarkRulesChart(b *testing.B) {
	for b.Loop() {
		set, err := generator.Load()
		require.NoError(b, err)
		_, err = set.ChartsWithTemplates()
		require.NoError(b, err)
	}
}
