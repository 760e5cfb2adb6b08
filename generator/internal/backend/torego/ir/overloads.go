package ir

import "slices"

// Overload is how Rego computes a CEL function for some kinds of arguments.
type Overload struct {
	Function string
	Args     []Kind
	// Rego is a builtin, or "cel." and a function of the runtime. If it is empty, the result is the first argument.
	Rego string
	// Then, if set, is the runtime's range check of the result.
	Then string
	// Total means that arguments of the right kinds never fail.
	Total bool
	// Checks means that Rego itself is undefined for arguments of other kinds, so they need no guard.
	Checks bool

	// combines marks an overload that only chooses among others at run time, and takes nothing that they do not.
	combines bool
	// ofInts, if set, replaces Rego for a list whose elements are surely whole numbers.
	ofInts string
	result func(args []*Node) *Shape
	// refusal gives the reason, if any, why these arguments cannot be compiled.
	refusal func(args []*Node) string
}

// resolve picks the first overload that takes every combination of kinds that any overload would.
func (n *Node) resolve() *Node {
	var fitting []*Overload
	known := false
	for _, o := range overloads()[n.Name] {
		known = known || len(o.Args) == len(n.Args)
		if slices.EqualFunc(o.Args, n.Args, func(want Kind, arg *Node) bool { return arg.Shape.Kinds.Meets(want) }) {
			fitting = append(fitting, o)
		}
	}
	switch {
	case !known:
		return refuse(unknownFunction(n.Name))
	case !slices.ContainsFunc(fitting, func(o *Overload) bool { return !o.combines }):
		return Make(Fail)
	}
	for _, o := range fitting {
		if !slices.ContainsFunc(fitting, func(other *Overload) bool { return !other.combines && !o.covers(other, n.Args) }) {
			return n.use(o)
		}
	}
	return refuse(mixedKinds)
}

func (o *Overload) covers(other *Overload, args []*Node) bool {
	for i, arg := range args {
		if !(arg.Shape.Kinds & other.Args[i]).Within(o.Args[i]) {
			return false
		}
	}
	return true
}

func (n *Node) use(o *Overload) *Node {
	args := make([]*Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = Require(arg, o.Args[i])
		n.Total = n.Total && args[i].Total
	}
	if o.refusal != nil {
		if reason := o.refusal(args); reason != "" {
			return refuse(reason)
		}
	}
	if kinds := args[0].Shape.Elem().Kinds; o.ofInts != "" && (kinds.Within(Int) || kinds == Duration) {
		cheaper := *o
		cheaper.Rego = o.ofInts
		o = &cheaper
	}
	if o = withConstant(o, args); o.Rego == "" {
		return args[0]
	}
	n.Args, n.Overload, n.Shape, n.Total = args, o, o.result(args), n.Total && o.Total
	return n
}

func unknownFunction(name string) string {
	if name == "asApproximateFloat" {
		return "asApproximateFloat(), which needs " + inexactDoubles
	}
	return "the function " + name + ", which the compiler does not have"
}

// The builders below keep the table to one line an overload.

func on(function string, args ...Kind) *Overload { return &Overload{Function: function, Args: args} }

func (o *Overload) is(rego string, result Kind) *Overload {
	return o.shaped(rego, func([]*Node) *Shape { return Of(result) })
}

func (o *Overload) shaped(rego string, result func([]*Node) *Shape) *Overload {
	o.Rego, o.result = rego, result
	return o
}

func (o *Overload) total() *Overload { o.Total = true; return o }

func (o *Overload) checks() *Overload { o.Checks = true; return o }

func (o *Overload) forInts(rego string) *Overload { o.ofInts = rego; return o }

func (o *Overload) combined() *Overload { o.combines = true; return o }

func (o *Overload) then(check string) *Overload { o.Then = check; return o }

func (o *Overload) unless(refusal func([]*Node) string) *Overload { o.refusal = refusal; return o }

func (o *Overload) refused(reason string) *Overload {
	return o.unless(func([]*Node) string { return reason })
}
