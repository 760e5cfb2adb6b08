package lib.cel

# An IP address is a text of 32 or 128 binary digits. OPA's own net functions take other spellings than Kubernetes does.
ip(text) = digits {
	digits := _ipv4(text)
} else = digits {
	digits := _ipv6(text)
	not regex.match(`^0{80}1{16}`, digits)
}

_ipv4(text) = sprintf("%08b%08b%08b%08b", octets) {
	regex.match(`^((0|[1-9][0-9]{0,2})\.){3}(0|[1-9][0-9]{0,2})$`, text)
	parts := split(text, ".")
	octets := [n | n := to_number(parts[_])]
	max(octets) <= 255
}

_ipv6(text) = digits {
	not regex.match(`\..*:`, text)
	digits := _ip_groups(text)
	count(digits) == 128
} else = concat("", [head, _zeros(gap), tail]) {
	not regex.match(`\..*:`, text)
	[before, after] := split(text, "::")
	head := _ip_groups(before)
	tail := _ip_groups(after)
	gap := (128 - count(head)) - count(tail)
	gap > 0
}

_ip_groups(text) = "" {
	text == ""
} else = concat("", groups) {
	parts := split(text, ":")
	groups := [digits | digits := _ip_group(parts[_])]
	count(groups) == count(parts)
}

_ip_group(text) = strings.replace_n(_nibbles, concat("", [_zeros(4 - count(text)), lower(text)])) {
	regex.match(`^[0-9a-fA-F]{1,4}$`, text)
} else = _ipv4(text)

_nibbles = {sprintf("%x", [n]): sprintf("%04b", [n]) | n := numbers.range(0, 15)[_]}

is_ip(text) {
	_ = ip(text)
} else = false {
	is_string(text)
}

ip_is_canonical(text) = ip_text(ip(text)) == text

ip_family(address) = {32: 4, 128: 6}[count(address)]

ip_is_unspecified(address) = regex.match(`^0*$`, address)

ip_is_loopback(address) = regex.match(`^(01111111.{24}|0{127}1)$`, address)

ip_is_link_local_multicast(address) = regex.match(`^(1110{21}.{8}|1{8}.{4}0010.{112})$`, address)

ip_is_link_local_unicast(address) = regex.match(`^(1010100111111110.{16}|1111111010.{118})$`, address)

# Neither the broadcast address, nor multicast, nor any of the above.
ip_is_global_unicast(address) {
	not regex.match(`^(1{32}|1110.{28}|1{8}.{120})$`, address)
	not ip_is_unspecified(address)
	not ip_is_loopback(address)
	not ip_is_link_local_unicast(address)
} else = false

# RFC 5952: the first of the longest runs of zeros is left out.
ip_text(address) = sprintf("%d.%d.%d.%d", _ip_numbers(address, `.{8}`)) {
	count(address) == 32
} else = _without_zeros(sprintf(":%x:%x:%x:%x:%x:%x:%x:%x:", _ip_numbers(address, `.{16}`)))

_ip_numbers(address, pattern) = [n | n := _binary(groups[_])] {
	groups := regex.find_n(pattern, address, -1)
}

_binary(text) = sum([bits.lsh(1, (count(digits) - 1) - i) | digits[i] == "1"]) {
	digits := split(text, "")
}

_without_zeros(text) = concat("::", [trim(substring(text, 0, start), ":"), trim(substring(text, start + count(run), -1), ":")]) {
	run := max(regex.find_n(`:(0:){2,}`, text, -1))
	start := indexof(text, run)
} else = trim(text, ":")

# A CIDR is its address, with a slash after the digits of the prefix.
cidr(text) = concat("/", [substring(address, 0, length), substring(address, length, -1)]) {
	[written, suffix] := split(text, "/")
	regex.match(`^(0|[1-9][0-9]{0,2})$`, suffix)
	address := ip(written)
	length := to_number(suffix)
	length <= count(address)
}

is_cidr(text) {
	_ = cidr(text)
} else = false {
	is_string(text)
}

cidr_ip(network) = replace(network, "/", "")

cidr_length(network) = indexof(network, "/")

cidr_masked(network) = concat("/", [prefix, replace(rest, "1", "0")]) {
	[prefix, rest] := split(network, "/")
}

cidr_text(network) = sprintf("%s/%d", [ip_text(cidr_ip(network)), cidr_length(network)])

cidr_has_ip(network, address) = startswith(address, split(network, "/")[0]) {
	count(network) == count(address) + 1
} else = false

cidr_has_ip_text(network, text) = cidr_has_ip(network, ip(text))

cidr_has_cidr(network, other) = startswith(other, split(network, "/")[0]) {
	count(network) == count(other)
} else = false

cidr_has_cidr_text(network, text) = cidr_has_cidr(network, cidr(text))
