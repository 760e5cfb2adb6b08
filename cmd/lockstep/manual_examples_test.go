package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/generator"
	"github.com/lockstep/lockstep/internal/render"
	"github.com/lockstep/lockstep/internal/values"
)

// block is a fenced block of a page.
type block struct{ language, text string }

func blocks(page string) []block {
	var all []block
	for _, match := range regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		all = append(all, block{match[1], match[2]})
	}
	return all
}

// file is the name under which the reader is told to save the block, by a comment in its first line.
func (b block) file() string {
	if match := regexp.MustCompile(`^# (\S+\.yaml)\n`).FindStringSubmatch(b.text); b.language == "yaml" && match != nil {
		return match[1]
	}
	return ""
}

func (b block) isValues() bool {
	return b.language == "yaml" && !strings.HasPrefix(b.text, "apiVersion:") &&
		regexp.MustCompile(`(?m)^(actionOverride|budgets|create|engine|exceptions|monitoring|rules|sync|tenants|tiers|workloads):`).MatchString(b.text)
}

// runs reports whether the block has commands with their output, and needs no cluster. The live tests have the others.
func (b block) runs() bool {
	return b.language == "console" && !regexp.MustCompile(`(?m)^\$ .*(--cluster|--all-contexts|lockstep (doctor|sync)|kubectl |helm )`).MatchString(b.text)
}

// reader is someone who follows a page, in a folder that has the checkout's examples.
type reader struct{ dir string }

func newReader(t *testing.T) reader {
	r := reader{t.TempDir()}
	require.NoError(t, os.CopyFS(filepath.Join(r.dir, "examples"), os.DirFS("../../examples")))
	bundle, err := os.ReadFile("../../policies/bundle.yaml")
	require.NoError(t, err)
	r.save(t, "policies/bundle.yaml", string(bundle))
	return r
}

func (r reader) save(t *testing.T, name, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(r.dir, name)), 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o666))
}

func (r reader) enter(t *testing.T, line string) (stdout, stderr string, err error) {
	var out, errOut strings.Builder
	command := exec.CommandContext(t.Context(), "sh", "-c", line)
	command.Dir, command.Stdout, command.Stderr = r.dir, &out, &errOut
	command.Env = append(os.Environ(), "KUBECONFIG="+filepath.Join(r.dir, "no-cluster"))
	err = command.Run()
	return out.String(), errOut.String(), err
}

// follow saves each file of a page, and runs each command. A page shows a command's stdout, or its error.
func (r reader) follow(t *testing.T, page []block) {
	for _, b := range page {
		if b.file() != "" {
			r.save(t, b.file(), b.text)
		}
		if !b.runs() {
			continue
		}
		for _, step := range strings.Split("\n"+b.text, "\n$ ")[1:] {
			line, want, _ := strings.Cut(step, "\n")
			got, stderr, err := r.enter(t, line)
			if got == "" && err != nil {
				got = stderr
			}
			require.Equal(t, strings.TrimSpace(want), strings.TrimSpace(got), "%s\n%s", line, stderr)
			require.NotRegexp(t, "note:|warning:", stderr, line)
		}
	}
}

// TestCommandsInTheManual leaves the tutorial's slow steps, those of the go tool, to TestOutside.
func TestCommandsInTheManual(t *testing.T) {
	t.Parallel()
	var followed []string
	for name, text := range manual(t) {
		if page := blocks(text); slices.ContainsFunc(page, block.runs) {
			followed = append(followed, filepath.Base(name))
			t.Run(filepath.Base(name), func(t *testing.T) { newReader(t).follow(t, page) })
		}
	}
	assert.Subset(t, followed, []string{"README.md", "tutorial.md", "values.md", "check.md"})
}

// TestValuesInTheManualRender passes over the files that their page's commands read: some of those are wrong on purpose.
func TestValuesInTheManualRender(t *testing.T) {
	set, err := generator.Load()
	require.NoError(t, err)
	charts, err := set.ChartsWithTemplates()
	require.NoError(t, err)
	rendered := 0
	for name, text := range manual(t) {
		page := blocks(text)
		for _, b := range page {
			reads := func(commands block) bool { return commands.runs() && strings.Contains(commands.text, " "+b.file()) }
			if !b.isValues() || b.file() != "" && slices.ContainsFunc(page, reads) {
				continue
			}
			v, err := values.Parse(name, []byte(b.text))
			require.NoError(t, err)
			_, err = render.Render(charts, v, render.Options{Engine: "cel"})
			assert.NoError(t, err)
			rendered++
		}
	}
	require.GreaterOrEqual(t, rendered, len(set.Policies()), "each policy's page has an example")
}

// TestKyvernoGuide runs each values example against the cases of the same name, on both engines.
func TestKyvernoGuide(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/kyverno.md")
	require.NoError(t, err)
	r := newReader(t)
	require.NoError(t, os.CopyFS(filepath.Join(r.dir, "cases"), os.DirFS("testdata/kyverno")))
	var examples []string
	for _, b := range slices.DeleteFunc(blocks(string(page)), func(b block) bool { return !b.isValues() }) {
		require.NotEmpty(t, b.file(), "this example needs a name:\n%s", b.text)
		examples = append(examples, filepath.Join("testdata/kyverno", b.file()))
		r.save(t, b.file(), b.text)
		rows, stderr, err := r.enter(t, "lockstep test -v -f "+b.file()+" cases/"+b.file())
		assert.NoError(t, err, "%s%s", rows, stderr)
		assert.NotContains(t, stderr, "warning:", b.file())
		assert.Regexp(t, " allow +allow +allow ", rows, b.file())
		assert.Regexp(t, " deny +deny +deny ", rows, b.file())
	}
	cases, err := filepath.Glob("testdata/kyverno/*")
	require.NoError(t, err)
	assert.ElementsMatch(t, cases, examples)
}

// TestMessagesOnThePoliciesPages wants each page's example values to give the message that follows them.
func TestMessagesOnThePoliciesPages(t *testing.T) {
	t.Parallel()
	violators, err := filepath.Abs("testdata/violators.yaml")
	require.NoError(t, err)
	r, tried := newReader(t), 0
	for name, text := range manual(t) {
		if page := blocks(text); strings.Contains(name, "/policies/") && len(page) > 1 && page[1].language == "text" {
			r.save(t, "values.yaml", page[0].text)
			report, stderr, _ := r.enter(t, "lockstep check -f values.yaml - < '"+violators+"'")
			assert.Contains(t, report, ": "+page[1].text, "%s\n%s", name, stderr)
			tried++
		}
	}
	assert.Greater(t, tried, 15)
}
