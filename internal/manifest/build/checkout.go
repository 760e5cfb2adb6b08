package build

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/diag"
)

// topOf gives the Git checkout that holds a real path or, without one, the working folder if that does. Otherwise it gives "".
func topOf(path string) string {
	for dir := range ancestors(path) {
		if exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	if here := realPath("."); within(here, path) {
		return here
	}
	return ""
}

// checkouts lists the folders that a root's repository may start at, the likeliest first: its Git checkout, the folder that
// was named, those above that, and those between it and the root.
func (p *plan) checkouts(root *Unit) []string {
	dir := realPath(filepath.Dir(root.at.File))
	top, named := topOf(dir), realPath(root.under)
	if !isFolder(named) {
		named = dir
	}
	var all, between []string
	if top != "" && exists(filepath.Join(top, ".git")) {
		all = append(all, top)
	}
	for above := range ancestors(dir) {
		if within(above, named) {
			all = append(all, above)
		} else {
			between = append(between, above)
		}
		if above == cmp.Or(top, named) {
			break
		}
	}
	slices.Reverse(between)
	return slices.DeleteFunc(append(all, between...), func(checkout string) bool {
		return slices.ContainsFunc(p.Apart, func(path string) bool { return path != "-" && within(checkout, realPath(path)) })
	})
}

// locate finds the checkout in which a deployer means a path of the repository at a URL, which may be unknown. It gives the
// checkout and the path as they are shown.
func (d *deployer) locate(ctx context.Context, url, path string) (checkout, target string, err error) {
	for _, checkout := range d.checkouts(d.in.root) {
		if !exists(inCheckout(checkout, path)) {
			continue
		}
		own := remotesOf(checkout)
		if bootstrap, err := d.find(ctx, reference{"GitRepository", "flux-system", "flux-system"}, true); err == nil {
			if spec, err := specOf[fluxSource](bootstrap); err == nil {
				own = append(own, spec.URL)
			}
		}
		isOwn := slices.ContainsFunc(own, func(remote string) bool { return repositoryName(remote) == repositoryName(url) })
		// Every repository has a top folder, so that this one has it too proves nothing.
		if url != "" && !isOwn && (own != nil || inCheckout(checkout, path) == checkout) {
			break
		}
		checkout = shownLike(d.in.root.at.File, checkout)
		return checkout, inCheckout(checkout, path), nil
	}
	return "", "", diag.Error{
		Problem: fmt.Sprintf("the path %s of %s is not in the input", cmp.Or(path, "."), cmp.Or(url, "its source")),
		Fix:     "check that repository by itself",
	}
}

// inCheckout keeps a path from leading out of the checkout.
func inCheckout(checkout, path string) string {
	return filepath.Join(checkout, filepath.Clean(string(filepath.Separator)+filepath.FromSlash(path)))
}

var remoteURL = regexp.MustCompile(`(?m)^\s*url\s*=\s*(\S+)`)

// remotesOf gives nothing for a folder that is no Git checkout.
func remotesOf(checkout string) (urls []string) {
	folder := filepath.Join(checkout, ".git")
	if link, err := readRegular(folder); err == nil {
		// A worktree or a submodule keeps its Git folder elsewhere, and a worktree shares that of the main one.
		if folder = strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")); !filepath.IsAbs(folder) {
			folder = filepath.Join(checkout, folder)
		}
		common, _ := os.ReadFile(filepath.Join(folder, "commondir"))
		folder = filepath.Join(folder, strings.TrimSpace(string(common)))
	}
	config, _ := readRegular(filepath.Join(folder, "config"))
	remotes, _, _ := strings.Cut(string(config), "[submodule") // Git adds these after the remotes
	for _, match := range remoteURL.FindAllStringSubmatch(remotes, -1) {
		urls = append(urls, match[1])
	}
	return urls
}

// repositoryName gives OWNER/NAME, which is the same over SSH and HTTPS.
func repositoryName(url string) string {
	steps := strings.FieldsFunc(strings.TrimSuffix(strings.ToLower(strings.TrimRight(url, "/")), ".git"), func(r rune) bool { return r == '/' || r == ':' })
	return strings.Join(steps[max(len(steps)-2, 0):], "/")
}
