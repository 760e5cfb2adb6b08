apiVersion: v2
name: compiled
description: The ConstraintTemplates as files for the lockstep-templates chart. Helm keeps no subchart in a release's 1 MiB.
type: library
version: 1.0.0
