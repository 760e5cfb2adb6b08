package lib.cel

# A URL is its text, without the fragment. The parsing mirrors net/url in Go 1.26, which Kubernetes calls twice:
# as for a request, and then as for a link.
url(text) = link {
	is_url(text)
	[[_, link, fragment]] := regex.find_all_string_submatch_n(`^([^#]*)(.*)$`, text, 1)
	_ = urlquery.decode(fragment)
	_ = _url_parts(link, false)
}

is_url(text) {
	not regex.match(`[\x00-\x1f\x7f]`, text)
	_ = _url_parts(text, true)
} else = false {
	is_string(text)
}

# [scheme, host, path, query], of which only the host is unescaped.
_url_parts(text, in_request) = ["", "", "*", ""] {
	text == "*"
} else = [lower(scheme), host, path, query] {
	[[_, scheme, rest, query]] := regex.find_all_string_submatch_n(`^(?:([a-zA-Z][a-zA-Z0-9+.-]*):)?([^?]*)\??(.*)$`, text, 1)
	[host, path] := _host_and_path(lower(scheme), rest, in_request)
	_ = urlquery.decode(path)
}

_host_and_path(scheme, rest, in_request) = ["", ""] {
	not startswith(rest, "/")
	scheme != ""
} else = ["", rest] {
	startswith(rest, "/")
	not _has_authority(scheme, rest, in_request)
} else = [_unescape_path(host), path] {
	[[_, user, host, path]] := regex.find_all_string_submatch_n(`^//(?:([^/]*)@)?([^/@]*)(.*)$`, rest, 1)
	regex.match(`^([\w.:~!$&'()*+,;=@-]|%[[:xdigit:]]{2})*$`, user)
	_is_host(scheme, host)
}

_has_authority(scheme, rest, in_request) {
	scheme != ""
	startswith(rest, "//")
} else {
	not in_request
	regex.match(`^//([^/]|$)`, rest)
}

_is_host(scheme, host) {
	[[_, address, zone]] := regex.find_all_string_submatch_n(`^\[([^%]*)(?:%25(.+))?\](?::\d*)?$`, host, 1)
	regex.match(`^([\w!$&'()*+,;=:\]<>".~-]|[^[:ascii:]]|%(?i:2[0-24-9a-e]|3[0-9a-e]|[46][1-9a-f]|5[0-9abdf]|7[0-9ae]))*$`, zone)
	_ = _ipv6(address)
} else {
	regex.match(`^([\w!$&'()*+,;=:\]<>".~-]|[^[:ascii:]]|%(25|[89a-fA-F][[:xdigit:]]))*$`, host)
	regex.match(object.get({"http": `^[^:]*(:\d*)?$`, "https": `^[^:]*(:\d*)?$`}, scheme, `^[^:]*$|:\d*$`), host)
}

_unescape_path(text) = urlquery.decode(replace(text, "+", "%2B"))

url_scheme(link) = _url_parts(link, false)[0]

url_host(link) = _url_parts(link, false)[1]

_name_and_port(link) = regex.find_all_string_submatch_n(`^(?:\[(.*)\]|(.*?))(?::(\d*))?$`, url_host(link), 1)[0]

url_hostname(link) = concat("", array.slice(_name_and_port(link), 1, 3))

url_port(link) = _name_and_port(link)[3]

url_path(link) = path {
	path := _url_parts(link, false)[2]
	regex.match(`^[\w!$&'()*+,;=:@\[\]%/.~-]*$`, path)
} else = strings.replace_n(_kept_in_path, urlquery.encode(_unescape_path(_url_parts(link, false)[2])))

_kept_in_path = {"+": "%20", "%24": "$", "%26": "&", "%2B": "+", "%2C": ",", "%2F": "/", "%3A": ":", "%3B": ";", "%3D": "=", "%40": "@"}

# A malformed pair is left out, and so is every pair of more than 10,000.
url_query(link) = {key: values | key := pairs[_][0]; values := [pair[1] | pair := pairs[_]; pair[0] == key]} {
	pieces := split(_url_parts(link, false)[3], "&")
	pairs := [decoded | count(pieces) <= 10000; decoded := _query_pair(pieces[_])]
}

_query_pair(piece) = [urlquery.decode(key), urlquery.decode(value)] {
	piece != ""
	[[_, key, value]] := regex.find_all_string_submatch_n(`^([^=;]*)=?([^;]*)$`, piece, 1)
}
