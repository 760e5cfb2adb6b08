package lib.cel

# Audit and `gator test` give no operation.
operation = given {
	given := input.review.operation
	given != ""
} else = "CREATE"

# On DELETE, Gatekeeper puts the old object here.
new_object = given {
	not input.review.operation == "DELETE"
	given := input.review.object
} else = null

old_object = object.get(input.review, "oldObject", null)

# What is computed for both objects takes one of these keys.
objects = {"new": null, "old": old_object} {
	input.review.operation == "DELETE"
} else = {"new": object.get(input.review, "object", null), "old": object.get(input.review, "oldObject", null)}

namespace_object = object.get(input.review, "namespaceObject", null)

user_info = object.get(input.review, "userInfo", {})

request = object.union(object.remove(input.review, ["namespaceObject"]), {
	"object": null,
	"oldObject": null,
	"operation": operation,
	"userInfo": user_info,
	"dryRun": object.get(input.review, "dryRun", false),
	"requestKind": object.get(input.review, "requestKind", input.review.kind),
})

# A Constraint without parameters stands for a binding without a parameter object.
params = input.parameters {
	count(input.parameters) > 0
} else = null

# The API server drops a message that is blank, has a line break, or is over 5 KiB.
message(text) = trimmed {
	trimmed := trim_space(text)
	trimmed != ""
	not contains(trimmed, "\n")
	count(hex.encode(trimmed)) <= 10240
}

# RFC 3339, in UTC.
now = sprintf("%04d-%02d-%02dT%02d:%02d:%02dZ", array.concat(time.date(time.now_ns()), time.clock(time.now_ns())))
