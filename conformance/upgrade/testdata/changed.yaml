# The last release's cases that end otherwise on today's shipped policies. CHANGELOG.md tells users of each kind.
