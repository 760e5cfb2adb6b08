package lastrelease

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLost(t *testing.T) {
	const earlier = `{"items": [{"line": 1, "rule": "a"}], "errors": []}`
	for later, want := range map[string][]string{
		`{"items": [{"line": 7, "rule": "a", "owner": "x"}, {"rule": "b"}], "errors": [], "more": 1}`: {},
		`{"items": [{"line": 1, "rule": "b"}], "errors": []}`:                                         {".items[].rule = a"},
		`{"items": [{"line": "1", "rule": "a"}], "errors": []}`:                                       {".items[].line is float64"},
		`{"items": [{"line": 1, "rule": "a"}], "errors": null}`:                                       {".errors is []interface {}"},
		`{"items": [{"rule": "a"}], "errors": []}`:                                                    {".items[].line is float64"},
	} {
		assert.Equal(t, want, Lost(t, earlier, later, "line"), later)
	}
}
