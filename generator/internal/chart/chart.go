// Package chart writes the two Helm charts. Their templates are the same for every policy, and live in static/. A
// policy is data in them, never template text, so nothing that an author writes is taken for Helm's syntax.
package chart

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"strings"

	"github.com/lockstep/lockstep/generator/internal/backend/tocel"
	"github.com/lockstep/lockstep/generator/internal/backend/torego"
	"github.com/lockstep/lockstep/generator/internal/source/link"
	"github.com/lockstep/lockstep/generator/internal/source/policy"
	"github.com/lockstep/lockstep/internal/chartmeta"
	"github.com/lockstep/lockstep/internal/filetree"
)

//go:embed all:static
var static embed.FS

// Policy is a policy in both of its compiled forms. Rego is nil if its ConstraintTemplate is not wanted, and CEL
// too if the charts only have to know its name.
type Policy struct {
	*link.Policy
	CEL  *tocel.Policy
	Rego *torego.Module
	// files stands in for both in a policy that was compiled before.
	files map[string][]byte
}

// Read takes a policy's compiled files from charts that were generated before.
func Read(generated fs.FS, p *policy.Policy, wantsRego bool) (out Policy, err error) {
	out = Policy{Policy: &link.Policy{Source: p}, files: map[string][]byte{}}
	names := []string{chartmeta.DataFile(p.Name)}
	if wantsRego {
		names = append(names, chartmeta.TemplateFile(p.Name))
	}
	for _, name := range names {
		if out.files[name], err = fs.ReadFile(generated, name); err != nil {
			return out, fmt.Errorf("this program was built without the compiled policy %s; run go generate ./... and build it again: %w", p.Name, err)
		}
	}
	return out, nil
}

// Files gives both charts, by paths such as lockstep/Chart.yaml.
func Files(policies []Policy) (map[string][]byte, error) {
	files := map[string][]byte{}
	err := fs.WalkDir(static, "static", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := static.ReadFile(name)
		files[strings.TrimPrefix(name, "static/")] = append([]byte(header(name)), content...)
		return err
	})
	if err != nil {
		return nil, err
	}
	if files["lockstep/values.schema.json"], err = indentedJSON(valuesSchema(policies)); err != nil {
		return nil, err
	}
	// This chart reads no values, but one values file may be given to both.
	ignored := &schema{Draft: draft, Comment: filetree.Marker, Description: "This chart has no values.", Type: one("object")}
	if files["lockstep-templates/values.schema.json"], err = indentedJSON(ignored); err != nil {
		return nil, err
	}
	if files["lockstep/kubernetes.json"], err = indentedJSON(kubernetesFacts()); err != nil {
		return nil, err
	}
	for _, p := range policies {
		maps.Copy(files, p.files)
		if p.CEL == nil {
			continue
		}
		data := policyData(p)
		if files[chartmeta.DataFile(p.Source.Name)], err = dataJSON(data); err != nil {
			return nil, err
		}
		if p.Rego == nil {
			continue
		}
		if files[chartmeta.TemplateFile(p.Source.Name)], err = constraintTemplate(p, data); err != nil {
			return nil, err
		}
	}
	stampVersion(files, "lockstep")
	stampVersion(files, "lockstep-templates")
	return files, nil
}

func header(name string) string {
	if path.Base(path.Dir(name)) == "templates" {
		return "{{- /* " + filetree.Marker + " */ -}}\n"
	}
	return filetree.Header
}

// dataJSON has a line for each expression and each variant. Indenting would double its size, and Helm loads no file over 5 MiB.
func dataJSON(d *data) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(d)
	return itemStart.ReplaceAll(out.Bytes(), []byte("\n$0")), err
}

// itemStart cannot match inside a string, where a quote has a backslash before it.
var itemStart = regexp.MustCompile(`\{"(name|id|when|path)":`)

func indentedJSON[T schema | facts](value *T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}
