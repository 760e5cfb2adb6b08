package version

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBuilds(t *testing.T) {
	const pseudo, later = "v0.0.0-20260102030405-0123456789ab", "v0.3.1-0.20260102030405-0123456789ab"
	here := []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef"}}
	for name, c := range map[string]struct {
		info debug.BuildInfo
		want Build
		text string
	}{
		"installed at a commit": {debug.BuildInfo{Main: debug.Module{Path: Module, Version: pseudo, Sum: "h1:x"}}, Build{Version: pseudo, Sum: "h1:x", Commit: "0123456789ab"}, "v0.3.0+0123456789ab"},
		"after the release":     {debug.BuildInfo{Main: debug.Module{Path: Module, Version: later}}, Build{Version: later, Commit: "0123456789ab"}, later},
		"installed at a tag":    {debug.BuildInfo{Main: debug.Module{Path: Module, Version: "v0.2.1", Sum: "h1:x"}}, Build{Version: "v0.2.1", Sum: "h1:x"}, "v0.2.1"},
		"a changed checkout": {
			debug.BuildInfo{Main: debug.Module{Path: Module, Version: pseudo + "+dirty"}, Settings: here},
			Build{Version: pseudo, Commit: "0123456789abcdef", Modified: true}, "v0.3.0+0123456789ab.dirty",
		},
		"no version control": {debug.BuildInfo{Main: debug.Module{Path: Module, Version: "(devel)"}}, Build{}, "v0.3.0-devel"},
		"replaced":           {debug.BuildInfo{Main: debug.Module{Path: Module, Version: "v0.2.1", Replace: &debug.Module{Path: "../lockstep"}}}, Build{}, "v0.3.0-devel"},
		"in another program": {
			debug.BuildInfo{Main: debug.Module{Path: "other", Version: "v9.0.0"}, Deps: []*debug.Module{{Path: Module, Version: "v0.2.1", Sum: "h1:x"}}, Settings: here},
			Build{Version: "v0.2.1", Sum: "h1:x"}, "v0.2.1",
		},
	} {
		assert.Equal(t, c.want, from(&c.info), name)
		assert.Equal(t, c.text, from(&c.info).String(), name)
	}
}
