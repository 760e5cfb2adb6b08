package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/cli"
	"github.com/lockstep/lockstep/internal/yamlfile"
)

// validate does what an editor does with a file's text and the path of its schema.
func validate(t *testing.T, compiler *jsonschema.Compiler, schemaPath string, text []byte) error {
	t.Helper()
	schema, err := compiler.Compile(schemaPath)
	require.NoError(t, err)
	file, err := yamlfile.Parse("file", text)
	require.NoError(t, err)
	asJSON, err := yamlfile.JSON(file.Root)
	require.NoError(t, err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
	require.NoError(t, err)
	return schema.Validate(document)
}

func TestSchemasForEditors(t *testing.T) {
	t.Parallel()
	repo, compiler := t.TempDir(), jsonschema.NewCompiler()
	run := func(args ...string) (string, int) {
		var out strings.Builder
		code := cli.Run(t.Context(), args, strings.NewReader(""), &out, io.Discard)
		return out.String(), code
	}
	read := func(path string) []byte {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		return text
	}
	_, code := run("init", repo)
	require.Zero(t, code)

	const policy, cases = "policies/grace-period/policy.yaml", "policies/grace-period/cases.yaml"
	for name, misspelt := range map[string][]string{
		"values.yaml":       {"rules:", "action:", "maxSeconds:", "warn"},
		policy:              {"validations:", "messageExpression:", "minimum:", "integer", "workloads"},
		cases:               {"objects:", "steps:", "expect:", "{validation:", "maxSeconds:", "deny"},
		"cases/team-a.yaml": {"violations:"},
	} {
		text := read(filepath.Join(repo, name))
		line := regexp.MustCompile(`^# yaml-language-server: \$schema=(.*)\n`).FindSubmatch(text)
		require.NotNil(t, line, name)
		schema, body := filepath.Join(repo, filepath.Dir(name), string(line[1])), regexp.MustCompile(`(?m)^#.*\n`).ReplaceAllString(string(text), "")
		assert.NoError(t, validate(t, compiler, schema, text), name)
		for _, word := range misspelt {
			assert.Error(t, validate(t, compiler, schema, []byte(strings.Replace(body, word, word[:2]+word[3:], 1))), "%s in %s", word, name)
		}
	}

	for pattern, schema := range map[string]string{
		"policies/*/policy.yaml": "policy", "policies/*/cases.yaml": "cases", "policies/bundle.yaml": "values", "examples/*.yaml": "values",
	} {
		files, err := filepath.Glob("../../" + pattern)
		require.NoError(t, err)
		require.NotEmpty(t, files)
		for _, file := range files {
			assert.NoError(t, validate(t, compiler, filepath.Join(repo, "generated/schemas", schema+".schema.json"), read(file)), file)
		}
	}

	// A new parameter makes the schema of the values stale, and no other: init wrote what generate writes.
	edited := strings.Replace(string(read(filepath.Join(repo, policy))), "parameters:\n", "parameters:\n  newFlag: {type: boolean}\n", 1)
	require.NoError(t, os.WriteFile(filepath.Join(repo, policy), []byte(edited), 0o666))
	schemas := filepath.Join(repo, "generated/schemas")
	before := map[string][]byte{}
	for _, name := range []string{"values", "policy", "cases"} {
		before[name] = read(filepath.Join(schemas, name+".schema.json"))
	}
	_, code = run("generate", "--policies", filepath.Join(repo, "policies"), "-f", filepath.Join(repo, "values.yaml"), "-o", filepath.Join(repo, "generated"))
	require.Zero(t, code)
	for name, text := range before {
		assert.Equal(t, name != "values", bytes.Equal(text, read(filepath.Join(schemas, name+".schema.json"))), name)
	}
	withFlag := []byte("rules: {r: {policy: grace-period, params: {maxSeconds: 1, newFlag: true}}}")
	assert.Error(t, validate(t, compiler, filepath.Join(schemas, "values.schema.json"), withFlag), "this compiler has the earlier schema")
	assert.NoError(t, validate(t, jsonschema.NewCompiler(), filepath.Join(schemas, "values.schema.json"), withFlag))
}
