package engine_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/engine"
	"github.com/lockstep/lockstep/internal/testrig/controlplane"
)

func TestTheClockOfRegoCanBeSet(t *testing.T) {
	objects := controlplane.Objects(t, `
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: year}
spec:
  crd: {spec: {names: {kind: Year}}}
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package year
        violation[{"msg": msg}] { msg := format_int(time.date(time.now_ns())[0], 10) }
---
{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Year, metadata: {name: year}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: m, namespace: a}}`)
	rego, err := engine.NewRego(t.Context(), objects)
	require.NoError(t, err)
	request := engine.Request{Object: objects[2]}

	found, err := rego.Review(engine.At(t.Context(), time.Date(1999, 12, 31, 23, 59, 59, 0, time.UTC)), request)
	require.NoError(t, err)
	require.Equal(t, "1999", found[0].Message)

	found, err = rego.Review(t.Context(), request)
	require.NoError(t, err)
	year, err := strconv.Atoi(found[0].Message)
	require.NoError(t, err)
	require.InDelta(t, time.Now().Year(), year, 1)
}
