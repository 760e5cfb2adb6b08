package lib.cel

# A timestamp is a text: 12 digits of seconds since the year 1, 9 of nanoseconds, then its offset from UTC in minutes.
# OPA's own times are nanoseconds in an int64, which reach only from 1678 to 2262.
timestamp(x) = _stamp(x, 0, 0) {
	is_int(x)
} else = _stamp(_seconds_at(date, clock) - (offset * 60), _decimal(substring(concat("", [fraction, "000000000"]), 0, 9)), offset) {
	[[_, year, month, day, hour, minute, second, fraction, zone]] := regex.find_all_string_submatch_n(`^(\d{4})-(\d\d)-(\d\d)T([01]?\d|2[0-3]):([0-5]\d):([0-5]\d)(?:[.,](\d+))?(Z|[+-](?:[01]\d|2[0-4]):(?:[0-5]\d|60))$`, x, 1)
	date := [_decimal(year), _decimal(month), _decimal(day)]
	clock := [_decimal(hour), _decimal(minute), _decimal(second)]
	offset := _offset_minutes(replace(zone, "Z", "0:0"))
}

_decimal(digits) = to_number(digits) + 0

_stamp(seconds, nanos, offset) = concat("", [_pad(seconds + 62135596800, 12), _pad(nanos, 9), format_int(offset, 10)]) {
	seconds >= -62135596800
	seconds <= 253402300799
}

_offset_minutes(zone) = {"": 1, "+": 1, "-": -1}[sign] * ((_decimal(hours) * 60) + _decimal(minutes)) {
	[[_, sign, hours, minutes]] := regex.find_all_string_submatch_n(`^([+-]?)(\d+):(\d+)$`, zone, 1)
}

# The calendar repeats every 400 years, or 12622780800 seconds, so OPA is asked about a year that it can reach.
_seconds_at(date, clock) = (midnight + (((date[0] - year) / 400) * 12622780800)) + ((((clock[0] * 60) + clock[1]) * 60) + clock[2]) {
	year := 1800 + ((date[0] + 200) % 400)
	midnight := time.parse_rfc3339_ns(concat("", [_pad(year, 4), "-", _pad(date[1], 2), "-", _pad(date[2], 2), "T00:00:00Z"])) / 1000000000
}

# [year, month, day, hour, minute, second]. The cycle starts in 1800.
_calendar(seconds) = array.concat([year + (((seconds - near) / 12622780800) * 400), month, day], time.clock(near * 1000000000)) {
	near := ((seconds + 131592470400) % 12622780800) - 5364662400
	[year, month, day] := time.date(near * 1000000000)
}

time_seconds(t) = _decimal(substring(t, 0, 12)) - 62135596800

_time_nanos(t) = _decimal(substring(t, 12, 9))

_time_offset(t) = to_number(substring(t, 21, -1))

# What == and < compare.
time_instant(t) = substring(t, 0, 21)

time_plus(t, span) = _stamp((time_seconds(t) + quotient(span, 1000000000)) + (quotient(nanos, 1000000000) - 1), nanos % 1000000000, _time_offset(t)) {
	nanos := (_time_nanos(t) + (span % 1000000000)) + 1000000000
}

time_after(span, t) = time_plus(t, span)

time_minus(t, span) = time_plus(t, int64(0 - span))

time_between(a, b) = int64(int64((time_seconds(a) - time_seconds(b)) * 1000000000) + (_time_nanos(a) - _time_nanos(b)))

time_text(t) = concat("", [whole, trim_right(trim_right(concat("", [".", substring(t, 12, 9)]), "0"), "."), _zone_text(offset)]) {
	offset := _time_offset(t)
	whole := sprintf("%04d-%02d-%02dT%02d:%02d:%02d", _calendar(time_seconds(t) + (offset * 60)))
}

_zone_text(offset) = "Z" {
	offset == 0
} else = concat("", [{true: "+", false: "-"}[offset > 0], _pad(quotient(abs(offset), 60), 2), ":", _pad(abs(offset) % 60, 2)])

# One of CEL's getters, by its name, in a time zone.
time_part(t, name, zone) = value {
	seconds := _wall_seconds(time_seconds(t), zone)
	[year, month, day, hour, minute, second] := _calendar(seconds)
	value := {
		"getFullYear": year, "getMonth": month - 1, "getDate": day, "getDayOfMonth": day - 1,
		"getDayOfYear": quotient(seconds - _seconds_at([year, 1, 1], [0, 0, 0]), 86400),
		"getDayOfWeek": quotient(seconds + 126228153600, 86400) % 7,
		"getHours": hour, "getMinutes": minute, "getSeconds": second, "getMilliseconds": quotient(_time_nanos(t), 1000000),
	}[name]
}

_wall_seconds(seconds, zone) = seconds {
	{"", "UTC"}[zone]
} else = seconds + (_offset_minutes(zone) * 60) {
	regex.match(`^[+-]?\d{1,4}:0*[0-5]?\d$`, zone)
} else = _seconds_at(time.date(at), time.clock(at)) {
	at := [int64(seconds * 1000000000), zone]
}
