package lib.cel

# A semantic version is a text that sorts as versions do: three numbers of 20 digits, then the pre-release, or "~" for
# none. The build counts for nothing.
version(text) = concat("", [_wide(major), _wide(minor), _wide(patch), _pre_release(pre)]) {
	[[_, major, minor, patch, pre]] := regex.find_all_string_submatch_n(`^(\d+)\.(\d+)\.(\d+)(?:-([0-9A-Za-z.-]+))?(?:\+[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?$`, text, 1)
}

_wide(digits) = padded {
	regex.match(`^(0|[1-9]\d{0,19})$`, digits)
	padded := concat("", [_zeros(20 - count(digits)), digits])
	padded <= "18446744073709551615"
}

_pre_release(text) = "~" {
	text == ""
} else = concat("!", keys) {
	parts := split(text, ".")
	keys := [key | key := _identifier(parts[_])]
	count(keys) == count(parts)
}

_identifier(text) = concat("", ["1", text]) {
	regex.match(`\D`, text)
} else = concat("", ["0", _wide(text)])

# Normalising drops a "v" and leading zeros, and fills in a missing minor or patch number.
version_if(text, normalise) = version(text) {
	normalise == false
} else = version(concat(".", array.slice(array.concat(trimmed, ["0", "0"]), 0, 3))) {
	normalise == true
	parts := split_n(trim_prefix(text, "v"), ".", 3)
	trimmed := [part | part := _without_leading_zeros(parts[_])]
}

_without_leading_zeros(text) = text {
	count(text) < 2
} else = rest {
	rest := trim_left(text, "0")
	regex.match(`^\d`, rest)
} else = concat("", ["0", trim_left(text, "0")])

is_version(text) = is_version_if(text, false)

is_version_if(text, normalise) {
	_ = version_if(text, normalise)
} else = false {
	is_string(text)
}

# Kubernetes lets a number of 2^63 or more wrap around.
version_number(key, i) = to_number(digits) + 0 {
	digits := substring(key, i * 20, 20)
	digits <= "09223372036854775807"
} else = ((to_number(substring(key, i * 20, 10)) - 1844674407) * 10000000000) + (to_number(substring(key, (i * 20) + 10, 10)) - 3709551616)
