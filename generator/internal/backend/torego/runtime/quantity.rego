package lib.cel

# A quantity is a number of thousandths, so Rego's own comparisons order quantities exactly. One that is
# fractional or over 9e18 is spelt DIGITSe-6: OPA compares such numbers exactly, but would round them in arithmetic.
quantity(text) = thousandths {
	suffix := trim_left(text, "0123456789")
	thousandths := to_number(trim_suffix(text, suffix)) * thousandths_in[suffix]
	thousandths <= 9000000000000000000
} else = _parse_quantity(text)

thousandths_in = {
	"m": 1, "": 1000, "k": 1000000, "M": 1000000000, "G": 1000000000000, "T": 1000000000000000,
	"Ki": 1024000, "Mi": 1048576000, "Gi": 1073741824000, "Ti": 1099511627776000,
}

is_quantity(text) {
	regex.match(`^[0-9]+([mkMGT]|[KMGT]i)?$`, text)
} else {
	_ = _quantity_parts(text)
} else = false {
	is_string(text)
}

# The rest mirrors ParseQuantity in k8s.io/apimachinery, on strings of digits.
_parse_quantity(text) = _from_nanos(sign, nanos) {
	[sign, whole, fraction, exponent, shift] := _quantity_parts(text)
	abs(exponent) < 1000000000
	nanos := _scale(concat("", [whole, fraction]), (exponent + 9) - count(fraction), shift)
}

_quantity_parts(text) = [sign, whole, fraction, exponent, shift] {
	text != ""
	[[_, sign, whole, fraction, suffix]] := regex.find_all_string_submatch_n(`^([+-]?)([0-9]*)\.?([0-9]*)(.*)$`, text, 1)
	[exponent, shift] := _suffix(suffix)
	not _needs_digits(concat("", [whole, fraction]), exponent, shift)
}

# The powers of ten and of two that a suffix stands for.
_suffix(suffix) = powers {
	powers := {
		"n": [-9, 0], "u": [-6, 0], "m": [-3, 0], "": [0, 0], "k": [3, 0], "M": [6, 0], "G": [9, 0], "T": [12, 0], "P": [15, 0], "E": [18, 0],
		"Ki": [0, 10], "Mi": [0, 20], "Gi": [0, 30], "Ti": [0, 40], "Pi": [0, 50], "Ei": [0, 60],
	}[suffix]
} else = [int64(to_number(substring(suffix, 1, -1)) + 0), 0] {
	regex.match(`^[eE][+-]?[0-9]+$`, suffix)
}

# Kubernetes reads "Gi" as zero, but refuses "Pi".
_needs_digits(digits, exponent, shift) {
	digits == ""
	max([-9 - exponent, shift - 40]) > 0
}

# digits * 10^places * 2^shift, rounded up. Binary quantities stop at the largest int64.
_scale(digits, places, shift) = "0" {
	trim_left(digits, "0") == ""
} else = _round_up(_move_point(digits, places)) {
	shift == 0
} else = nanos {
	nanos := _shift_left(_move_point(digits, places), shift)
	to_number(trim_left(nanos, "0")) < 9223372036854775807000000000
} else = "9223372036854775807000000000" {
	shift > 0
}

_move_point(digits, places) = [concat("", [digits, _zeros(places)]), ""] {
	places >= 0
	places < 400
} else = [substring(digits, 0, point), substring(digits, point, -1)] {
	places < 0
	point := max([0, count(digits) + places])
}

_round_up(number) = number[0] {
	trim_left(number[1], "0") == ""
} else = concat("", [substring(head, 0, end), format_int(to_number(substring(head, end, 1)) + 1, 10), _zeros(count(number[0]) - end)]) {
	head := trim_right(concat("", ["0", number[0]]), "9")
	end := count(head) - 1
}

# Long multiplication in limbs of 18 digits. Past 60 places, only whether any digit is left can change the result.
_shift_left(number, shift) = concat("", [format_int(top, 10), _pad(high, 18), _pad(low, 18)]) {
	whole := trim_left(number[0], "0")
	count(whole) <= 36
	digits := concat("", [_zeros(36 - count(whole)), whole, number[1], _zeros(73)])
	rest := min([1, count(trim_left(substring(digits, 108, -1), "0"))])
	carry := _carry(digits, 2, shift, _carry(digits, 3, shift, _carry(digits, 4, shift, _carry(digits, 5, shift, rest))))
	[middle, low] := _limb(digits, 1, shift, carry)
	[top, high] := _limb(digits, 0, shift, middle)
}

_limb(digits, i, shift, carry) = [to_number(substring(wide, 0, 19)) + quotient(low, 1000000000000000000), low % 1000000000000000000] {
	exact := json.marshal(bits.lsh(to_number(substring(digits, i * 18, 18)) + 0, shift))
	wide := concat("", [_zeros(37 - count(exact)), exact])
	low := to_number(substring(wide, 19, 18)) + carry
}

_carry(digits, i, shift, carry) = high + min([1, low]) {
	[high, low] := _limb(digits, i, shift, carry)
}

_zeros(n) = substring(sprintf("%0*d", [n + 1, 0]), 1, -1)

_pad(n, width) = concat("", [_zeros(width - count(digits)), digits]) {
	digits := format_int(n, 10)
}

_from_nanos(sign, nanos) = 0 {
	trim_left(nanos, "0") == ""
} else = thousandths {
	endswith(nanos, "000000")
	thousandths := to_number(concat("", [sign, trim_suffix(nanos, "000000")])) + 0
	abs(thousandths) <= 9000000000000000000
} else = to_number(concat("", [trim_left(sign, "+"), trim_left(nanos, "0"), "e-6"]))

_is_plain(q) {
	floor(q) == q
	abs(q) <= 9000000000000000000
}

# A quantity as whole units and billionths, each with the quantity's sign.
_units_and_nanos(q) = [quotient(q, 1000), (q % 1000) * 1000000] {
	_is_plain(q)
} else = [int64(sign * to_number(substring(digits, 0, point))), sign * to_number(substring(digits, point, 9))] {
	sign := quantity_sign(q)
	digits := concat("", [_zeros(9), trim_left(trim_suffix(json.marshal(q), "e-6"), "-")])
	point := count(digits) - 9
}

_from_units(units, nanos) = _from_nanos("", concat("", [format_int(whole, 10), _pad(part, 9)])) {
	part := (nanos + 2000000000) % 1000000000
	whole := units + ((nanos - part) / 1000000000)
	whole >= 0
} else = _from_nanos("-", concat("", [format_int(whole, 10), _pad(part, 9)])) {
	part := (2000000000 - nanos) % 1000000000
	whole := (0 - units) - ((nanos + part) / 1000000000)
}

quantity_add(a, b) = total {
	_is_plain(a)
	_is_plain(b)
	total := a + b
	abs(total) <= 9000000000000000000
} else = _from_units(x[0] + y[0], x[1] + y[1]) {
	x := _units_and_nanos(a)
	y := _units_and_nanos(b)
}

quantity_sub(a, b) = _from_units(x[0] - y[0], x[1] - y[1]) {
	x := _units_and_nanos(a)
	y := _units_and_nanos(b)
}

quantity_add_int(q, n) = quantity_add(q, _from_units(n, 0))

quantity_sub_int(q, n) = quantity_sub(q, _from_units(n, 0))

quantity_sign(q) = compare(q, 0)

compare(a, b) = -1 {
	a < b
} else = 1 {
	a > b
} else = 0

milli(q) = q {
	floor(q) == q
	q <= 9000000000000000000
	q >= -9000000000000000000
} else = (units * 1000) + (quantity_sign(q) * ceil(abs(nanos) / 1000000)) {
	q < 9000000000000000000
	q > -9000000000000000000
	[units, nanos] := _units_and_nanos(q)
}

# quantity(text).asInteger(). It depends on the spelling: Kubernetes refuses "1000m" and "1.5Gi".
quantity_as_integer(text) = _units_and_nanos(quantity(text))[0] {
	[_, whole, fraction, exponent, shift] := _quantity_parts(text)
	exponent >= count(fraction)
	max([1, count(trim_left(whole, "0"))]) + count(fraction) <= {0: 18, 10: 11, 20: 8, 30: 5, 40: 2}[shift]
}

quantity_is_integer(text) {
	_ = quantity_as_integer(text)
} else = false {
	is_quantity(text)
}
