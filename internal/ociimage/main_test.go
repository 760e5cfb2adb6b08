package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/opencontainers/go-digest"
	oci "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"oras.land/oras-go/v2/content"
	store "oras.land/oras-go/v2/content/oci"
)

// ORAS reads the archive, and checks the size and the digest of each blob.
func TestArchiveIsAnImage(t *testing.T) {
	platform := oci.Platform{OS: "linux", Architecture: "arm64"}
	archive, err := pack("example.com/lockstep:0.3", platform, []byte("program"))
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "image.tar")
	require.NoError(t, os.WriteFile(file, archive, 0o600))
	images, err := store.NewFromTar(t.Context(), file)
	require.NoError(t, err)
	fetch := func(blob oci.Descriptor) []byte {
		data, err := content.FetchAll(t.Context(), images, blob)
		require.NoError(t, err)
		return data
	}

	top, err := images.Resolve(t.Context(), "0.3")
	require.NoError(t, err)
	var manifest oci.Manifest
	require.NoError(t, json.Unmarshal(fetch(top), &manifest))
	var image oci.Image
	require.NoError(t, json.Unmarshal(fetch(manifest.Config), &image))
	assert.Equal(t, platform, image.Platform)
	assert.Equal(t, oci.ImageConfig{User: "65532:65532", Entrypoint: []string{"/lockstep"}}, image.Config)

	unzipped, err := gzip.NewReader(bytes.NewReader(fetch(manifest.Layers[0])))
	require.NoError(t, err)
	root, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	assert.Equal(t, []digest.Digest{digest.FromBytes(root)}, image.RootFS.DiffIDs)
	files := tar.NewReader(bytes.NewReader(root))
	header, err := files.Next()
	require.NoError(t, err)
	program, err := io.ReadAll(files)
	require.NoError(t, err)
	assert.Equal(t, []any{"lockstep", int64(0o755), "program"}, []any{header.Name, header.Mode, string(program)})

	_, err = pack("example.com/lockstep", platform, nil)
	assert.ErrorContains(t, err, "no image name with a tag")
}
