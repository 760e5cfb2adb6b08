// Package diag is the one shape of every error about a user's file: a position, the problem, and the fix.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Pos is a place in a file. Line and Col count from 1; zero means unknown.
type Pos struct {
	File string
	Line int
	Col  int
}

// String gives file:line:col, without the parts that are unknown.
func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Col == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	default:
		return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col)
	}
}

// Error is one problem, with its fix where one is known.
type Error struct {
	Pos     Pos
	Problem string
	Fix     string
}

func (e Error) Error() string {
	text := e.Problem
	if where := e.Pos.String(); where != "" {
		text = where + ": " + text
	}
	if e.Fix != "" {
		text += "; " + e.Fix
	}
	return text
}

// List collects errors, so that an author sees all of them in one run.
type List []Error

// Add appends a problem and its fix, which may be empty.
func (l *List) Add(pos Pos, problem, fix string) {
	*l = append(*l, Error{Pos: pos, Problem: problem, Fix: fix})
}

// Merge appends the problems in err. An error of another type is kept as a problem without a position.
func (l *List) Merge(err error) {
	var list List
	var one Error
	switch {
	case err == nil:
	case errors.As(err, &list):
		*l = append(*l, list...)
	case errors.As(err, &one):
		*l = append(*l, one)
	default:
		l.Add(Pos{}, err.Error(), "")
	}
}

// Err returns the list in file order and without repeats, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	sorted := slices.Clone(l)
	slices.SortFunc(sorted, func(a, b Error) int {
		return cmp.Or(
			cmp.Compare(a.Pos.File, b.Pos.File),
			cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Col, b.Pos.Col),
			cmp.Compare(a.Problem, b.Problem),
		)
	})
	return slices.Compact(sorted)
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, e := range l {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}
