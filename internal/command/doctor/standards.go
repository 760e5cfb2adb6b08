package doctor

import (
	"fmt"
	"io/fs"

	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/yaml"

	"github.com/lockstep/lockstep/generator"
)

const podSecurity = "pod-security"

// newestStandard is 37 if the newest version of the Pod Security Standards that the policy lists is v1.37.
func newestStandard(policy generator.Policy) (int, error) {
	text, err := fs.ReadFile(policy.Folder, "policy.yaml")
	if err != nil {
		return 0, err
	}
	var source struct {
		Parameters struct{ Version struct{ Enum []string } }
	}
	if err := yaml.Unmarshal(text, &source); err != nil {
		return 0, fmt.Errorf("%s: %w", policy.Dir, err)
	}
	newest := 0
	for _, name := range source.Parameters.Version.Enum {
		if v, err := version.ParseGeneric(name); err == nil {
			newest = max(newest, int(v.Minor()))
		}
	}
	return newest, nil
}

// checkStandard fails a rule that asks for the latest standards on a server whose latest may have more checks.
func (e *exam) checkStandard(r rule, f *findings) {
	if known := e.plan.newestStandard; r.Policy == podSecurity && r.params["version"] == "latest" && known > 0 && e.features.Minor > known {
		f.broken = true
		f.gap("old standard: the rule follows the latest Pod Security Standards, but this lockstep knows them only up to v1.%d, and the server is 1.%d; "+
			"upgrade lockstep, or set params.version to v1.%[1]d", known, e.features.Minor)
	}
}
