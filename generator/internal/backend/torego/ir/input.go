package ir

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	apiservercel "k8s.io/apiserver/pkg/cel"
)

// The names of Input nodes.
const (
	NewObject       = "new_object"
	OldObject       = "old_object"
	EitherObject    = "objects"
	NamespaceObject = "namespace_object"
	Request         = "request"
	Operation       = "operation"
	UserInfo        = "user_info"
	Now             = "now"
	// Review is the request as Gatekeeper gives it. It stands for Request under the fields that are the same in both.
	Review = "review"
	// TypedParams is a lockstep policy's parameters, and ParamObject a plain policy's.
	TypedParams = "parameters"
	ParamObject = "params"
)

// Read makes an Input node.
func Read(name string, shape *Shape) *Node { return New(Node{Op: Input, Name: name, Shape: shape}) }

func texts(names ...string) *Shape {
	fields := map[string]field{}
	for _, name := range names {
		fields[name] = field{shape: Of(String), always: true}
	}
	return record(fields)
}

func userInfoShape() *Shape {
	groups := &Shape{Kinds: List, elem: Of(String)}
	return record(map[string]field{
		"username": {shape: Of(String)},
		"uid":      {shape: Of(String)},
		"groups":   {shape: groups},
		"extra":    {shape: &Shape{Kinds: Map, key: Of(String), value: union(groups, Of(Null))}},
	})
}

func requestShape() *Shape {
	kind, resource := texts("group", "version", "kind"), texts("group", "version", "resource")
	shape := record(map[string]field{
		"kind":               {shape: kind, always: true},
		"requestKind":        {shape: kind, always: true},
		"operation":          {shape: Of(String), always: true},
		"userInfo":           {shape: userInfoShape(), always: true},
		"dryRun":             {shape: Of(Bool), always: true},
		"resource":           {shape: resource},
		"requestResource":    {shape: resource},
		"subResource":        {shape: Of(String)},
		"requestSubResource": {shape: Of(String)},
		"name":               {shape: Of(String)},
		"namespace":          {shape: Of(String)},
	})
	shape.value = nil
	return shape
}

// requestField reads request.name without building the whole request.
func requestField(name string) (base, value *Node) {
	switch name {
	case "operation":
		return nil, Read(Operation, Of(String))
	case "userInfo":
		return nil, Read(UserInfo, userInfoShape())
	case "kind", "resource", "requestResource", "subResource", "requestSubResource", "name", "namespace", "options":
		return Read(Review, requestShape()), nil
	}
	return Read(Request, requestShape()), nil
}

func paramsShape(params map[string]*cel.Type) *Shape {
	fields := map[string]field{}
	for name, t := range params {
		fields[name] = field{shape: shapeOfType(t), always: true}
	}
	return record(fields)
}

func shapeOfType(t *cel.Type) *Shape {
	switch t.Kind() {
	case types.StringKind:
		return Of(String)
	case types.IntKind:
		return Of(Int)
	case types.BoolKind:
		return Of(Bool)
	case types.ListKind:
		return &Shape{Kinds: List, elem: shapeOfType(t.Parameters()[0])}
	case types.MapKind:
		return &Shape{Kinds: Map, key: Of(String), value: shapeOfType(t.Parameters()[1])}
	default:
		return Of(JSON)
	}
}

func kindOf(v ref.Val) Kind {
	switch v.(type) {
	case types.Null:
		return Null
	case apiservercel.Quantity:
		return Quantity
	case *types.Type:
		return Type
	}
	return KindsNamed(v.Type().TypeName()) &^ Fraction
}

func typeNames() map[string]Kind {
	return map[string]Kind{
		"null_type": Null, "bool": Bool, "int": Int, "uint": Uint, "double": Double | Fraction, "string": String,
		"bytes": Bytes, "list": List, "map": Map, "type": Type, "optional_type": Optional,
		"google.protobuf.Duration": Duration, "kubernetes.Quantity": Quantity, "google.protobuf.Timestamp": Timestamp,
		"net.IP": IP, "net.CIDR": CIDR, "kubernetes.URL": URL, "kubernetes.Semver": Semver,
	}
}

// KindsNamed gives the kinds of the CEL type with that name, or none.
func KindsNamed(name string) Kind { return typeNames()[name] }
