package report

import (
	"bytes"
	"embed"
	"html/template"
	"io"
)

//go:embed html
var pages embed.FS

// writePage writes a whole page or none of it. html/template keeps every name text, wherever it stands.
func writePage[T any](w io.Writer, name string, data T) error {
	page, err := template.New(name).Funcs(template.FuncMap{"count": Count}).ParseFS(pages, "html/frame.html", "html/"+name)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := page.Execute(&text, data); err != nil {
		return err
	}
	_, err = text.WriteTo(w)
	return err
}
