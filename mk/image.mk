# `make image IMAGE=example.com/lockstep:0.3` writes bin/lockstep-image.tar, an OCI image archive. It needs only Go.
.PHONY: image

IMAGE ?=
ARCH ?= $(shell go env GOARCH)

image:
	CGO_ENABLED=0 GOOS=linux GOARCH=$(ARCH) go build -ldflags '-s -w' -o bin/lockstep-linux-$(ARCH) ./cmd/lockstep
	go run ./internal/ociimage -name '$(IMAGE)' bin/lockstep-linux-$(ARCH) bin/lockstep-image.tar
