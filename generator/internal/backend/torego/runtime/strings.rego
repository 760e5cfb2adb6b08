package lib.cel

# These count code points through split(text, ""), because older OPAs count bytes in substring and indexof.
substring_between(text, start, end) = concat("", slice(split(text, ""), start, end))

substring_from(text, start) = substring(text, start, -1) {
	regex.match(`^[[:ascii:]]*$`, text)
	start >= 0
	start < count(text)
} else = substring_between(text, start, count(text))

char_at(text, i) = "" {
	i == count(split(text, ""))
} else = split(text, "")[i]

# Kubernetes finds the empty string at any offset, even one outside the text.
text_index_of(text, part, from) = from {
	is_string(text)
	part == ""
} else = found {
	from >= 0
	offsets := _offsets(text, part)
	found := min([i | i := offsets[_]; i >= from])
} else = -1 {
	from >= 0
	_ = _offsets(text, part)
}

text_last_index_of(text, part, from) = from {
	part == ""
} else = -1 {
	from >= count(text)
} else = max(array.concat([-1], [i | i := offsets[_]; i <= from])) {
	from >= 0
	offsets := _offsets(text, part)
}

_offsets(text, part) = [i | _ = chars[i]; array.slice(chars, i, i + count(wanted)) == wanted] {
	chars := split(text, "")
	wanted := split(part, "")
}

split_n(text, separator, n) = [] {
	n == 0
} else = array.concat(array.slice(parts, 0, n - 1), [concat(separator, array.slice(parts, n - 1, count(parts)))]) {
	parts := split(text, separator)
	n > 0
	n < count(parts)
} else = split(text, separator)

# Given nothing to replace, newer OPAs put the new text between bytes, not between characters.
replace_all(text, old, new) = replace(text, old, new) {
	old != ""
} else = concat(new, array.concat(array.concat([""], split(text, old)), [""])) {
	old == ""
}

replace_n(text, old, new, n) = replace_all(text, old, new) {
	not _limits(n, text)
} else = concat(new, split_n(text, old, n + 1)) {
	old != ""
} else = concat(new, array.concat(array.concat([""], split(substring_between(text, 0, n - 1), "")), [substring_from(text, n - 1)])) {
	n > 0
} else = text

_limits(n, text) {
	n >= 0
	n <= count(text)
}

find(text, pattern) = concat("", regex.find_n(pattern, text, 1))

find_all(text, pattern) = regex.find_n(pattern, text, -1)

find_n(text, pattern, n) = regex.find_n(pattern, text, n) {
	_limits(n, text)
} else = find_all(text, pattern)

# Rego's lower and upper change letters outside ASCII too.
lower_ascii(text) = lower(text) {
	regex.match(`^[[:ascii:]]*$`, text)
} else = strings.replace_n({upper(letter): letter | letter := _letters[_]}, text)

upper_ascii(text) = upper(text) {
	regex.match(`^[[:ascii:]]*$`, text)
} else = strings.replace_n({letter: upper(letter) | letter := _letters[_]}, text)

_letters = split("abcdefghijklmnopqrstuvwxyz", "")

quote(text) = concat("", [`"`, strings.replace_n(_escapes, text), `"`])

_escapes = {hex.decode("07"): `\a`, "\b": `\b`, "\f": `\f`, "\n": `\n`, "\r": `\r`, "\t": `\t`, hex.decode("0b"): `\v`, `\`: `\\`, `"`: `\"`}

# Bytes are held as hexadecimal text.
size_of_bytes(bytes) = count(bytes) / 2
