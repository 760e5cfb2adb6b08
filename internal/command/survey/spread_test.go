package survey

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/resource"
)

func TestPercentilesAreByNearestRank(t *testing.T) {
	var bins []Bin
	for i := range int64(20) {
		bins = append(bins, Bin{*resource.NewQuantity(i+1, resource.DecimalSI), 1})
	}
	assert.Equal(t, "10", percentile(bins, 20, 50).String())
	assert.Equal(t, "19", percentile(bins, 20, 95).String())
	assert.Equal(t, "19", percentile(bins[:19], 19, 95).String())
	assert.Equal(t, "1", percentile(bins[:1], 1, 50).String())
}
