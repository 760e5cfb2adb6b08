package ir

import (
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// This file has the libraries whose values Rego holds as text: addresses, URLs, versions and timestamps.

// Functions that CEL's syntax has no name for, or whose name it shares with another library.
const (
	instant       = "@instant"
	timePart      = "@time_part"
	versionOrder  = "@version_order"
	versionNumber = "@version_number"
)

func networkFunctions() []*Overload {
	return []*Overload{
		on("ip", String).is("cel.ip", IP),
		on("isIP", String).is("cel.is_ip", Bool).total(),
		on("ip.isCanonical", String).is("cel.ip_is_canonical", Bool),
		on("family", IP).is("cel.ip_family", Int).total(),
		on("isUnspecified", IP).is("cel.ip_is_unspecified", Bool).total(),
		on("isLoopback", IP).is("cel.ip_is_loopback", Bool).total(),
		on("isLinkLocalMulticast", IP).is("cel.ip_is_link_local_multicast", Bool).total(),
		on("isLinkLocalUnicast", IP).is("cel.ip_is_link_local_unicast", Bool).total(),
		on("isGlobalUnicast", IP).is("cel.ip_is_global_unicast", Bool).total(),
		on("string", IP).is("cel.ip_text", String).total(),
		on("cidr", String).is("cel.cidr", CIDR),
		on("isCIDR", String).is("cel.is_cidr", Bool).total(),
		on("ip", CIDR).is("cel.cidr_ip", IP).total(),
		on("prefixLength", CIDR).is("cel.cidr_length", Int).total(),
		on("masked", CIDR).is("cel.cidr_masked", CIDR).total(),
		on("containsIP", CIDR, IP).is("cel.cidr_has_ip", Bool).total(),
		on("containsIP", CIDR, String).is("cel.cidr_has_ip_text", Bool),
		on("containsCIDR", CIDR, CIDR).is("cel.cidr_has_cidr", Bool).total(),
		on("containsCIDR", CIDR, String).is("cel.cidr_has_cidr_text", Bool),
		on("string", CIDR).is("cel.cidr_text", String).total(),
	}
}

func urlFunctions() []*Overload {
	query := func([]*Node) *Shape {
		return &Shape{Kinds: Map, key: Of(String), value: listOf(Of(String)), built: true}
	}
	return []*Overload{
		on("url", String).is("cel.url", URL),
		on("isURL", String).is("cel.is_url", Bool).total(),
		on("getScheme", URL).is("cel.url_scheme", String).total(),
		on("getHost", URL).is("cel.url_host", String).total(),
		on("getHostname", URL).is("cel.url_hostname", String).total(),
		on("getPort", URL).is("cel.url_port", String).total(),
		on("getEscapedPath", URL).is("cel.url_path", String).total(),
		on("getQuery", URL).shaped("cel.url_query", query).total(),
	}
}

func versionFunctions() []*Overload {
	return []*Overload{
		on("semver", String).is("cel.version", Semver),
		on("semver", String, Bool).is("cel.version_if", Semver),
		on("isSemver", String).is("cel.is_version", Bool).total(),
		on("isSemver", String, Bool).is("cel.is_version_if", Bool).total(),
		on(versionOrder, Semver, Semver).is("cel.compare", Int).total(),
		on(versionNumber, Semver, Int).is("cel.version_number", Int).total(),
	}
}

func timeFunctions() []*Overload {
	return []*Overload{
		on("timestamp", Timestamp),
		on("timestamp", Int|String).is("cel.timestamp", Timestamp),
		on("int", Timestamp).is("cel.time_seconds", Int).total(),
		on("string", Timestamp).is("cel.time_text", String).total(),
		on(operators.Add, Timestamp, Duration).is("cel.time_plus", Timestamp),
		on(operators.Add, Duration, Timestamp).is("cel.time_after", Timestamp),
		on(operators.Subtract, Timestamp, Duration).is("cel.time_minus", Timestamp),
		on(operators.Subtract, Timestamp, Timestamp).is("cel.time_between", Duration),
		on(instant, Timestamp).is("cel.time_instant", String).total(),
		on(timePart, Timestamp, String, String).is("cel.time_part", Int),
	}
}

func versionCall(name string, args []*Node) *Node {
	if i := slices.Index([]string{"major", "minor", "patch"}, name); i >= 0 {
		return Invoke(versionNumber, args[0], Constant(types.Int(i)))
	}
	operator, compares := map[string]string{"isLessThan": "<", "isGreaterThan": ">", "compareTo": ""}[name]
	switch {
	case !compares || !args[0].Shape.Kinds.Meets(Semver):
		return nil
	case args[0].Shape.Kinds.Meets(Quantity):
		return refuse(mixedKinds)
	case operator == "":
		return Invoke(versionOrder, args...)
	}
	return New(Node{Op: Compare, Name: operator, Args: []*Node{Invoke(versionOrder, args...), Constant(types.IntZero)}})
}

// timeCall translates a getter, unless it is called on a duration.
func timeCall(name string, args []*Node) *Node {
	getters := []string{
		"getFullYear", "getMonth", "getDate", "getDayOfMonth", "getDayOfYear", "getDayOfWeek", "getHours", "getMinutes", "getSeconds", "getMilliseconds",
	}
	if !slices.Contains(getters, name) {
		return nil
	}
	zone := Constant(types.String("UTC"))
	switch kinds := args[0].Shape.Kinds; {
	case len(args) == 2:
		zone = args[1]
	case kinds.Meets(Duration) && kinds.Meets(Timestamp):
		return refuse(mixedKinds)
	case kinds.Meets(Duration) && slices.Index(getters, name) >= slices.Index(getters, "getHours"):
		return nil
	}
	return Invoke(timePart, args[0], Constant(types.String(name)), zone)
}

// byInstant is the comparison n of two timestamps, without their offsets. It is nil for any other comparison.
func (n *Node) byInstant() *Node {
	a, b := n.Args[0].Shape.Kinds, n.Args[1].Shape.Kinds
	switch {
	case n.Op == In || !(a & b).Meets(Timestamp):
		return nil
	case a|b != Timestamp:
		return refuse(mixedKinds)
	}
	return n.With(Invoke(instant, n.Args[0]), Invoke(instant, n.Args[1]))
}
