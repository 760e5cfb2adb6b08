package generate

import (
	"bytes"
	"os"
	"path/filepath"
)

// IsCheckout says whether dir is the root of lockstep's own repository.
func IsCheckout(dir string) bool {
	module, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	words := bytes.Fields(module)
	return len(words) > 1 && string(words[1]) == "github.com/lockstep/lockstep"
}

// ModuleRoot gives the nearest folder from dir upwards that has a go.mod, or dir if none has.
func ModuleRoot(dir string) string {
	for up := dir; ; up = filepath.Join(up, "..") {
		if _, err := os.Stat(filepath.Join(up, "go.mod")); err == nil {
			return up
		}
		if absolute, err := filepath.Abs(up); err != nil || absolute == filepath.Dir(absolute) {
			return dir
		}
	}
}
