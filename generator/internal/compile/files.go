package compile

import (
	"bytes"
	"context"
	"io"
	"os"

	registration "k8s.io/api/admissionregistration/v1"

	"github.com/lockstep/lockstep/internal/diag"
	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// Files is Compile for the objects in files, folders and "-".
func Files(ctx context.Context, paths []string, stdin io.Reader, bind registration.ValidationAction) (*Output, error) {
	var piped bytes.Buffer
	docs, err := manifest.ReadAll(ctx, paths, io.TeeReader(stdin, &piped))
	if err != nil {
		return nil, err
	}
	return Compile(docs, func(doc *manifest.Document, path []string, offset int) diag.Pos {
		node := doc.Node(path...)
		if node == nil {
			return doc.Locate(path...)
		}
		// Only an error needs a file's text. Without it, the position is the start of the expression.
		raw := piped.Bytes()
		if info, err := os.Stat(doc.Pos.File); err == nil && info.Mode().IsRegular() {
			raw, _ = os.ReadFile(doc.Pos.File)
		}
		text, _ := io.ReadAll(yamlfile.Text(bytes.NewReader(raw)))
		return (&yamlfile.File{Name: doc.Pos.File, Text: text}).PosIn(node, offset)
	}, bind)
}
