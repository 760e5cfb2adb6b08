package generate

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/filetree"
)

// instanceLabel is the line of a rendered object's metadata that names its release.
var instanceLabel = regexp.MustCompile(`(?m)^    app\.kubernetes\.io/instance: "?([-.a-z0-9]+)"?\r?$`)

// CheckRelease refuses a plan that would replace or remove what another release rendered: the next sync would take that
// release's rules off the cluster.
func CheckRelease(dir string, plan *filetree.Plan, release string) error {
	for _, name := range slices.Concat(plan.Changed, plan.Stale) {
		// A case's object may have any label.
		if strings.HasPrefix(name, suitesFolder+"/") {
			continue
		}
		file := filepath.Join(dir, name)
		content, _ := os.ReadFile(file)
		if label := instanceLabel.FindSubmatch(content); label != nil && string(label[1]) != release {
			return fmt.Errorf("%s belongs to the release %q, and writing %q here would lose it; give each release a folder of its own, or delete the old release's files",
				file, label[1], release)
		}
	}
	return nil
}
