package proof

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/testrig/rapidseed"
)

// violation is one element of a template's `violation`.
type violation struct {
	Msg     string
	Details struct {
		Validation string
		Error      bool
	}
}

// opa runs one template at a time.
type opa interface {
	fmt.Stringer
	load(modules []string) error
	violations(input any) ([]violation, error)
}

func bothOPAs(t *testing.T) []opa { return []opa{&newOPA{}, startOldOPA(t)} }

type newOPA struct{ query rego.PreparedEvalQuery }

func (*newOPA) String() string { return "the newest OPA" }

func (o *newOPA) load(modules []string) (err error) {
	options := []func(*rego.Rego){rego.SetRegoVersion(ast.RegoV0)}
	for i, source := range modules {
		module, err := ast.ParseModuleWithOpts(fmt.Sprint("module", i), source, ast.ParserOptions{RegoVersion: ast.RegoV0})
		if err != nil {
			return err
		}
		if options = append(options, rego.ParsedModule(module)); i == 0 {
			options = append(options, rego.Query(module.Package.Path.String()+".violation"))
		}
	}
	o.query, err = rego.New(options...).PrepareForEval(context.Background())
	return err
}

func (o *newOPA) violations(input any) ([]violation, error) {
	// As in Gatekeeper, numbers pass through float64.
	var floats any
	if err := throughJSON(input, &floats); err != nil {
		return nil, err
	}
	value, err := ast.InterfaceToValue(floats)
	if err != nil {
		return nil, err
	}
	results, err := o.query.Eval(context.Background(), rego.EvalParsedInput(value))
	if err != nil {
		return nil, err
	}
	var found []violation
	return found, throughJSON(results[0].Expressions[0].Value, &found)
}

func throughJSON(from, to any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, to)
}

type oldOPA struct {
	in  *json.Encoder
	out *json.Decoder
}

func TestMain(m *testing.M) { rapidseed.Main(m, 200) }

func startOldOPA(t *testing.T) *oldOPA {
	cmd := exec.Command("go", "run", ".")
	cmd.Dir = "oldopa"
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { require.NoError(t, errors.Join(in.Close(), cmd.Wait())) })
	return &oldOPA{in: json.NewEncoder(in), out: json.NewDecoder(out)}
}

func (*oldOPA) String() string { return "OPA v0.29.4" }

func (o *oldOPA) load(modules []string) error {
	_, err := o.ask(map[string]any{"Modules": modules})
	return err
}

func (o *oldOPA) violations(input any) ([]violation, error) {
	return o.ask(map[string]any{"Input": input})
}

func (o *oldOPA) ask(job any) ([]violation, error) {
	var result struct {
		Violations []violation
		Error      string
	}
	if err := o.in.Encode(job); err != nil {
		return nil, err
	}
	if err := o.out.Decode(&result); err != nil {
		return nil, err
	}
	if result.Error != "" {
		return nil, errors.New(result.Error)
	}
	return result.Violations, nil
}
