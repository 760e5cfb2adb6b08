package lib.cel

# x.?name.orValue(null). A scalar has no fields; asking a list for one is an error.
field(x, name) = value {
	value := object.get(x, name, null)
} else = null {
	not is_array(x)
}

# x.?name.orValue(other)
field_or(x, name, other) = value {
	value := object.get(x, name, other)
} else = other {
	not is_array(x)
}

# x.?a.?b.orValue(other). Maps all the way take no further call.
field2(x, a, b, other) = value {
	value := object.get(object.get(x, a, {}), b, other)
} else = field_or(field(x, a), b, other)

field3(x, a, b, c, other) = value {
	value := object.get(object.get(object.get(x, a, {}), b, {}), c, other)
} else = field_or(field(field(x, a), b), c, other)

# x[?name] is empty, for a name that is a string.
lacks(x, name) {
	object.get(x, name, set()) == set()
} else {
	not is_object(x)
	not is_array(x)
}

# x[?key] is empty, for a key of any type.
lacks_key(x, key) {
	is_array(x)
	is_int(key)
	[value | value := x[key]] == []
} else {
	{"string", "number", "boolean"}[type_name(key)]
	lacks(x, key)
}

# Hides a value's type from OPA's type checker.
dyn(x) = x

# What a macro ranges over: a list's elements, or a map's keys.
items(x) = x {
	is_array(x)
} else = sort([key | _ = x[key]]) {
	is_object(x)
}

# x in collection
member(x, collection) {
	is_array(collection)
	collection[_] == x
} else {
	is_object(collection)
	_ = collection[x]
} else = false {
	{"array", "object"}[type_name(collection)]
}

# A map from [key, value] pairs, in which the last of a key wins.
map_of(pairs) = {key: value |
	[key, value] := pairs[i]
	i == max([j | pairs[j][0] == key])
}

# The same, where a repeated key is an error.
map_of_distinct(pairs) = result {
	result := map_of(pairs)
	count(result) == count(pairs)
}

index_of(x, item) = min(array.concat([i | x[i] == item], [count(x)])) {
	is_array(x)
	x[_] == item
} else = -1 {
	is_array(x)
} else = text_index_of(x, item, 0)

last_index_of(x, item) = max(array.concat([-1], [i | x[i] == item])) {
	is_array(x)
} else = count(x) {
	is_string(x)
	item == ""
} else = max(array.concat([-1], _offsets(x, item)))

# Kubernetes' max and min pass over an element that cannot be compared with the first.
greatest(list) = max(_rivals(list))

least(list) = min(_rivals(list))

_rivals(list) = [x | x := list[_]; type_name(x) == type_name(list[0])] {
	_all_scalars(list)
}

_all_scalars(list) {
	is_array(list)
	count([x | x := list[_]; {"string", "number", "boolean"}[type_name(x)]]) == count(list)
}

# isSorted stops at the first descent, so it never sees a bad element after that.
is_sorted(list) = false {
	comparable(list[i], list[i + 1])
	list[i] > list[i + 1]
	_all_scalars(array.slice(list, 0, i))
} else {
	_all_scalars(list)
}

contains_all(list, others) = count([x | x := others[_]; member(x, list)]) == count(others)

intersects(list, others) = count([x | x := others[_]; member(x, list)]) > 0

equivalent(list, others) = contains_all(others, list) {
	contains_all(list, others)
} else = false

distinct(list) = [x | x := list[i]; not member(x, array.slice(list, 0, i))]

reversed(list) = [list[(count(list) - 1) - i] | _ = list[i]]

slice(list, start, end) = array.slice(list, start, end) {
	0 <= start
	start <= end
	end <= count(list)
}

first(list) = array.slice(list, 0, 1)

last(list) = array.slice(list, count(list) - 1, count(list))
