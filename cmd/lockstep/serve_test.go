package main

import (
	"context"

	"github.com/rogpeppe/go-internal/testscript"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/lockstep/lockstep/internal/manifest"
	"github.com/lockstep/lockstep/internal/testrig/listserver"
)

// serve is `serve FILE [FORBIDDEN...]`: for the rest of the script, $KUBECONFIG leads to a server that lists the file's objects.
func serve(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: serve FILE [FORBIDDEN...]")
	}
	documents, err := manifest.ReadAll(context.Background(), []string{ts.MkAbs(args[0])}, nil)
	ts.Check(err)
	var objects []*unstructured.Unstructured
	for _, d := range documents {
		objects = append(objects, d.Object)
	}
	stop, err := listserver.Start(ts.MkAbs("kubeconfig"), objects, args[1:]...)
	ts.Defer(stop)
	ts.Check(err)
	ts.Setenv("KUBECONFIG", ts.MkAbs("kubeconfig"))
}
