package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"strings"

	"github.com/lockstep/lockstep/internal/command/check"
	"github.com/lockstep/lockstep/internal/diag"
)

// array writes a JSON array's items one at a time, each on a line. The brackets are the caller's.
type array[T any] struct {
	out     *bufio.Writer
	started bool
}

func (a *array[T]) add(item T) {
	if a.started {
		write(a.out, ",")
	}
	a.started = true
	write(a.out, "\n  ", encode(item))
}

// encode is for this package's own types, which always have a JSON form.
func encode[T any](value T) string {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(encoded.String(), "\n")
}

type jsonViolation struct {
	*check.Subject
	check.Violation
}

type jsonError struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

type jsonExcused struct {
	*check.Subject
	check.Excused
}

type jsonReport struct {
	array[jsonViolation]
	excused []jsonExcused
}

func newJSON(out *bufio.Writer) *jsonReport {
	write(out, `{"violations": [`)
	return &jsonReport{array: array[jsonViolation]{out: out}}
}

func (j *jsonReport) add(r check.Result) {
	for _, v := range r.Violations {
		j.array.add(jsonViolation{r.Subject.At(v), v})
	}
	for _, e := range r.Excused {
		j.excused = append(j.excused, jsonExcused{r.Subject.At(e.Violation), e})
	}
}

func (j *jsonReport) end(s Summary) {
	write(j.out, "\n], \"excused\": [")
	excused := array[jsonExcused]{out: j.out}
	for _, e := range j.excused {
		excused.add(e)
	}
	j.list("errors", s.Problems)
	j.list("notJudged", s.NotJudged)
	write(j.out, "\n], ", strings.TrimPrefix(encode(s), "{"), "\n")
}

// list closes the list before it, and leaves its own open.
func (j *jsonReport) list(key string, problems diag.List) {
	write(j.out, "\n], \"", key, "\": [")
	errors := array[jsonError]{out: j.out}
	for _, problem := range problems {
		errors.add(jsonError{problem.Pos.File, problem.Pos.Line, withoutPlace(problem)})
	}
}
