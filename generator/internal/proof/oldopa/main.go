// Command oldopa evaluates Rego on OPA v0.29.4, which Gatekeeper 3.7 ships. It is a module of its own because one
// build cannot hold two versions of OPA.
//
// It reads a stream of jobs, as JSON, and answers each with one result.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/open-policy-agent/opa/ast"
	"github.com/open-policy-agent/opa/format"
	"github.com/open-policy-agent/opa/rego"
)

// job is a template to load, its own module first, or else an input for the one that was loaded last.
type job struct {
	Modules []string
	Input   json.RawMessage
	// Now stops the clock, unless it is zero.
	Now time.Time
}

type result struct {
	Violations interface{}
	Error      string
}

func main() {
	if err := serve(json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)); !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func serve(in *json.Decoder, out *json.Encoder) error {
	var query rego.PreparedEvalQuery
	for {
		var j job
		var r result
		err := in.Decode(&j)
		if err != nil {
			return err
		}
		if j.Modules != nil {
			query, err = load(j.Modules)
		} else {
			r.Violations, err = evaluate(query, j.Input, j.Now)
		}
		if err != nil {
			r.Error = err.Error()
		}
		if err := out.Encode(r); err != nil {
			return err
		}
	}
}

func load(sources []string) (rego.PreparedEvalQuery, error) {
	var options []func(*rego.Rego)
	for i, source := range sources {
		name := fmt.Sprint("module", i)
		module, err := ast.ParseModule(name, source)
		if err != nil {
			return rego.PreparedEvalQuery{}, err
		}
		if i == 0 {
			options = append(options, rego.Query(module.Package.Path.String()+".violation"))
		}
		// That Gatekeeper renames a template's packages, prints it, and parses it again.
		printed, err := format.Ast(module)
		if err != nil {
			return rego.PreparedEvalQuery{}, err
		}
		options = append(options, rego.Module(name, string(printed)))
	}
	return rego.New(options...).PrepareForEval(context.Background())
}

func evaluate(query rego.PreparedEvalQuery, text json.RawMessage, now time.Time) (interface{}, error) {
	// As in Gatekeeper, numbers pass through float64.
	var input interface{}
	if err := json.Unmarshal(text, &input); err != nil {
		return nil, err
	}
	results, err := query.Eval(context.Background(), rego.EvalInput(input), rego.EvalTime(now))
	if err != nil {
		return nil, err
	}
	if len(results) != 1 {
		return nil, errors.New("violation is undefined")
	}
	return results[0].Expressions[0].Value, nil
}
