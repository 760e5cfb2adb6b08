package chart

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/version"
)

// stampVersion gives a chart a version that follows its content, since repositories and GitOps tools cache by version.
// The fingerprint is the patch number: version matching ignores build metadata, and Helm passes over a pre-release.
func stampVersion(files map[string][]byte, chart string) {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasPrefix(name, chart+"/") {
			hash.Write(fmt.Appendf(nil, "%s %d\n", name, len(files[name])))
			hash.Write(files[name])
		}
	}
	// It fits a signed 32-bit integer, for the tools that parse it as one.
	fingerprint := binary.BigEndian.Uint32(hash.Sum(nil)) >> 1
	name := chart + "/Chart.yaml"
	files[name] = fmt.Appendf(files[name], "# The last number is a fingerprint, and has no order: pin the whole version.\nversion: %s.%d\n", version.Series, fingerprint)
}
