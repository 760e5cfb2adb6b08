package generate

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/chartmeta"
)

// restOfRelease is room for what Helm stores beside the manifest: the chart's few files, its notes and its status.
const restOfRelease = 16 << 10

// checkReleaseSize refuses a templates chart that Helm could not install. It encodes the manifest as Helm's storage
// driver does, in encodeRelease: JSON, then gzip, then base64.
func checkReleaseSize(policies []generator.Policy, charts map[string][]byte) error {
	var manifest strings.Builder
	own := 0
	for _, policy := range policies {
		manifest.WriteString("---\n# Source: lockstep-templates/templates/templates.tpl\n")
		manifest.Write(charts[chartmeta.TemplateFile(policy.Name)])
		if !policy.Shipped {
			own++
		}
	}
	var packed bytes.Buffer
	packer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(packer).Encode(manifest.String()), packer.Close()); err != nil {
		return err
	}
	if size := base64.StdEncoding.EncodedLen(packed.Len()) + restOfRelease; size > corev1.MaxSecretSize {
		return fmt.Errorf("with your %d policies the lockstep-templates chart needs %d KiB, but Helm keeps a release in one Secret of %d KiB; "+
			"remove policies that no rule uses, or merge those that differ only in a value into one policy with parameters",
			own, size>>10, corev1.MaxSecretSize>>10)
	}
	return nil
}
