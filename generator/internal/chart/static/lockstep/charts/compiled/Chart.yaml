apiVersion: v2
name: compiled
description: The policies as data for the lockstep chart. Helm keeps no subchart in a release, whose 1 MiB the tenants need.
type: library
version: 1.0.0
