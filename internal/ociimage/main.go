// Command ociimage is `make image`: it packs a static lockstep binary as an OCI image archive, with no daemon and no base image.
// The same binary always gives the same bytes.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/distribution/reference"
	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	oci "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/lockstep/lockstep/internal/version"
)

func main() {
	name := flag.String("name", "", "the image's name (default: lockstep:"+version.Series+")")
	flag.Parse()
	if err := run(*name, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func run(name string, args []string) error {
	if len(args) != 2 {
		return errors.New("usage: ociimage [-name IMAGE] BINARY ARCHIVE")
	}
	if name == "" {
		name = "lockstep:" + version.Series
	}
	binary, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	if settings["GOOS"] != "linux" || settings["CGO_ENABLED"] != "0" {
		return fmt.Errorf("%s would not run in an image that has nothing else; build it with GOOS=linux CGO_ENABLED=0", args[0])
	}
	archive, err := pack(name, oci.Platform{OS: "linux", Architecture: settings["GOARCH"]}, binary)
	if err != nil {
		return err
	}
	return os.WriteFile(args[1], archive, 0o644)
}

// layout has the files of an archive, and the first error in making them.
type layout struct {
	files map[string][]byte
	err   error
}

func (l *layout) json(value any) []byte {
	data, err := json.Marshal(value)
	l.err = errors.Join(l.err, err)
	return data
}

func (l *layout) blob(mediaType string, data []byte) oci.Descriptor {
	descriptor := oci.Descriptor{MediaType: mediaType, Digest: digestOf(data), Size: int64(len(data))}
	l.files[pathOf(descriptor)] = data
	return descriptor
}

func digestOf(data []byte) digest.Digest {
	sum := sha256.Sum256(data)
	return digest.NewDigestFromBytes(digest.SHA256, sum[:])
}

func pathOf(blob oci.Descriptor) string {
	return path.Join(oci.ImageBlobsDir, blob.Digest.Algorithm().String(), blob.Digest.Encoded())
}

func (l *layout) tar(files map[string][]byte, mode int64) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		l.err = errors.Join(l.err, w.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(files[name]))}))
		_, err := w.Write(files[name])
		l.err = errors.Join(l.err, err)
	}
	l.err = errors.Join(l.err, w.Close())
	return out.Bytes()
}

func (l *layout) gzip(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(data)
	l.err = errors.Join(l.err, err, w.Close())
	return out.Bytes()
}

func pack(name string, platform oci.Platform, binary []byte) ([]byte, error) {
	named, err := reference.ParseNormalizedNamed(name)
	tagged, hasTag := named.(reference.NamedTagged)
	if err != nil || !hasTag {
		return nil, fmt.Errorf("%q is no image name with a tag; write one such as example.com/lockstep:%s", name, version.Series)
	}
	l := &layout{files: map[string][]byte{}}
	root := l.tar(map[string][]byte{"lockstep": binary}, 0o755)
	layer := l.blob(oci.MediaTypeImageLayerGzip, l.gzip(root))
	config := l.blob(oci.MediaTypeImageConfig, l.json(oci.Image{
		Platform: platform,
		Config:   oci.ImageConfig{User: "65532:65532", Entrypoint: []string{"/lockstep"}},
		RootFS:   oci.RootFS{Type: "layers", DiffIDs: []digest.Digest{digestOf(root)}},
	}))
	current := specs.Versioned{SchemaVersion: 2}
	manifest := l.blob(oci.MediaTypeImageManifest, l.json(oci.Manifest{Versioned: current, MediaType: oci.MediaTypeImageManifest, Config: config, Layers: []oci.Descriptor{layer}}))
	manifest.Platform = &platform
	manifest.Annotations = map[string]string{oci.AnnotationRefName: tagged.Tag(), "io.containerd.image.name": tagged.String()}

	l.files[oci.ImageLayoutFile] = l.json(oci.ImageLayout{Version: oci.ImageLayoutVersion})
	l.files[oci.ImageIndexFile] = l.json(oci.Index{Versioned: current, MediaType: oci.MediaTypeImageIndex, Manifests: []oci.Descriptor{manifest}})
	// `docker load` reads this file in place of the index.
	l.files["manifest.json"] = l.json([]struct {
		Config           string
		RepoTags, Layers []string
	}{{pathOf(config), []string{name}, []string{pathOf(layer)}}})
	archive := l.tar(l.files, 0o644)
	return archive, l.err
}
