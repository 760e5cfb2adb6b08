package lib.cel

# Gatekeeper passes every number through a float, so a whole number counts as an int.
is_int(x) {
	floor(x) == x
	x <= 9223372036854775807
	x >= -9223372036854775808
}

is_fraction(x) {
	is_number(x)
	not is_int(x)
}

int64(n) = n {
	n <= 9223372036854775807
	n >= -9223372036854775808
}

uint64(n) = n {
	n <= 18446744073709551615
	n >= 0
}

# a + b, where their type is not known until now.
plus_any(a, b) = total {
	total := array.concat(a, b)
} else = total {
	total := concat("", [a, b])
} else = int64(a + b) {
	is_int(a)
	is_int(b)
}

quotient(a, b) = (a - (a % b)) / b

remainder(a, b) = a % b {
	_ = int64(quotient(a, b))
}

# Rego orders values of different types; CEL does not.
comparable(a, b) {
	type_name(a) == type_name(b)
	{"string", "number", "boolean"}[type_name(a)]
}

# OPA's sum wraps around, while CEL fails as soon as a running total overflows.
sum_ints(list) = 0 {
	count(list) == 0
} else = sum(list) {
	count(list) < 9000
	max(list) < 1000000000000000
	min(list) > -1000000000000000
} else = totals[count(list) - 1] {
	low := [part | part := list[_] % 1000000000]
	high := [quotient(n, 1000000000) | n := list[_]]
	totals := [int64((sum(array.slice(high, 0, i + 1)) * 1000000000) + sum(array.slice(low, 0, i + 1))) | _ = list[i]]
	count(totals) == count(list)
}

sum_any(list) = sum_ints(list) {
	count([n | n := list[_]; is_int(n)]) == count(list)
}

to_int(x) = int64(to_number(x) + 0) {
	regex.match(`^[+-]?[0-9]+$`, x)
} else = int64(floor(x)) {
	x >= 0
} else = int64(ceil(x))

to_uint(x) = uint64(to_number(x) + 0) {
	regex.match(`^[0-9]+$`, x)
} else = uint64(floor(x)) {
	x >= 0
}

to_bool(x) {
	{true, "1", "t", "T", "true", "True", "TRUE"}[x]
} else = false {
	_ = {false, "0", "f", "F", "false", "False", "FALSE"}[x]
}

to_string(x) = x {
	is_string(x)
} else = format_int(x, 10) {
	is_int(x)
} else = sprintf("%g", [to_number(sprintf("%ve0", [x]))]) {
	is_number(x)
	regex.match(`^-?[0-9]+$`, json.marshal(x))
} else = sprintf("%g", [x]) {
	is_number(x)
} else = json.marshal(x) {
	is_boolean(x)
}

type_of(x) = "int" {
	is_int(x)
} else = name {
	name := {"array": "list", "boolean": "bool", "null": "null_type", "number": "double", "object": "map", "string": "string"}[type_name(x)]
}

# A duration is a number of nanoseconds. Newer OPAs also take days, weeks and years, which CEL does not.
duration(text) = time.parse_duration_ns(text) {
	not regex.match(`[dwy]`, text)
}
