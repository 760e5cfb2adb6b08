package conformance_test

import (
	_ "crypto/sha256" // The reference library takes only digests whose hash is linked in, as they are in a runtime.
	_ "crypto/sha512"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/distribution/reference"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var imageCount = flag.Int("images", 1500, "how many image references to compare with github.com/distribution/reference")

// drawReference joins parts that are mostly well formed, and now and then damages the whole.
func drawReference(d dice) string {
	mostly := func(good, odd string) string { return d.word(oneOf(d, good, good, good, good, good, good, good, odd)) }
	hex := func(n int) string { return strings.Repeat(mostly("0a 9f", "0A 0g"), n/2) }
	if d.oneIn(40) {
		return hex(oneOf(d, 62, 64, 64, 66)) + oneOf(d, "", "", ":1")
	}
	var parts []string
	if !d.oneIn(3) {
		parts = append(parts, mostly("example.com example.com docker.io index.docker.io localhost localhost:5000 example.com:443 [::1]:5000",
			"Example.com EXAMPLE Docker.io example.com.example.net a--b.c -a.b a-.b a..b a.b. a_b.c a.b_c a__b.c A_b.c a_b.c:1 a:b a: [::1] [::g] [] [::F] 192.0.2.1 "+
				"registry-1.docker.io index.docker.io:443 localhost.example.net \u212a.example.com \u017f.example.com \u00c9"))
	}
	for range oneOf(d, 0, 1, 1, 1, 1, 2, 2, 2, 3) {
		parts = append(parts, mostly("games games library nginx nginx server games-old", "Games a.b a_b a__b a___b a---b a-.b -a a- a..b . .. localhost docker.io é"))
	}
	if d.oneIn(20) {
		parts = append(parts, strings.Repeat("a", 238+d.IntN(20)))
	}
	text := strings.Join(parts, "/")
	if d.oneIn(2) {
		text += ":" + mostly("1 latest latest v1.2-rc_1 5000 latest2 not-latest Latest", "_ .a -a a+b a:b a/b é "+strings.Repeat("t", 128)+" "+strings.Repeat("t", 129))
	}
	if d.oneIn(3) {
		size := oneOf(d, 256, 256, 256, 384, 512)
		text += "@" + mostly(fmt.Sprint("sha", size), "sha256 sha512 SHA256 md5 sha1 sha256+b64") + ":" + hex(size/4+oneOf(d, 0, 0, 0, 0, 0, 0, -2, 2))
	}
	if letters := []rune(text); d.oneIn(6) {
		at := d.IntN(len(letters) + 1)
		text = string(letters[:at]) + oneOf(d, "", "/", ":", "@", ".", "-", "_", "A", " ", "\n", `"`, `\`) + string(letters[min(at+d.IntN(2), len(letters)):])
	}
	return text
}

// TestImagesAreReadAsByRuntime compares the verdicts, and the repository that a refusal names.
func TestImagesAreReadAsByRuntime(t *testing.T) {
	t.Parallel()
	prefixes := []string{"example.com/games", "docker.io/library/nginx", "docker.io/games/", "localhost:5000", "[::1]:5000/games"}
	both := newEngines(t)
	both.load(t, `
rules:
  listed: {policy: allowed-images, params: {tags: no-latest, registries: ["`+strings.Join(prefixes, `", "`)+`"]}}
  pinned: {policy: allowed-images, params: {tags: digest}}`)

	d, seen := newDice(0), map[string]int{}
	for range *imageCount {
		image := drawReference(d)
		if image == "" {
			continue // The API server refuses such a Pod before any policy.
		}
		passes := map[string]bool{"listed/registry": false, "listed/tag": false, "pinned/tag": false}
		says := "is not a valid reference;"
		// As containerd reads it.
		if named, err := reference.ParseDockerRef(image); err == nil {
			name := named.Name()
			says = "is " + name + ";"
			_, passes["pinned/tag"] = named.(reference.Digested)
			passes["listed/tag"] = passes["pinned/tag"] || named.(reference.Tagged).Tag() != "latest"
			passes["listed/registry"] = slices.ContainsFunc(prefixes, func(prefix string) bool {
				// A prefix allows the image that it would name. A registry's name is the same in capitals, and a valid path has none.
				itself, err := reference.ParseDockerRef(prefix)
				name := strings.ToLower(name)
				return err == nil && itself.String() == named.String() || name == prefix || strings.HasPrefix(name, strings.TrimSuffix(prefix, "/")+"/")
			})
			for validation, ok := range passes {
				seen[fmt.Sprint(validation, " ", ok)]++
			}
		} else {
			seen["malformed"]++
		}

		ours := map[string]bool{"listed/registry": true, "listed/tag": true, "pinned/tag": true}
		for _, violation := range both.create(t, &corev1.Pod{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
			ObjectMeta: metav1.ObjectMeta{Name: "game", Namespace: "team"},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "game", Image: image}}},
		}) {
			ours[violation.Rule+"/"+violation.Validation] = false
			// The API server takes no message with a line break, and gives the fixed one.
			if violation.Validation == "registry" && !strings.Contains(image, "\n") {
				assert.Contains(t, violation.Message, `" `+says, "%q", image)
			}
		}
		assert.Equal(t, passes, ours, "%q %s", image, says)
	}
	t.Log(seen)
	require.Len(t, seen, 7, "each validation passes and fails on valid references")
	for outcome, count := range seen {
		assert.Greater(t, count, *imageCount/50, outcome)
	}
}
