package nixpkgs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"tflint/cmd/tflint/internal/target"
)

// source says where a tree is, or how Nix gets it.
type source struct {
	// path is on this machine. It is empty until Nix has fetched the origin, if there is one.
	path   string
	origin json.RawMessage
	// isLocked is set if the origin names one revision or one content.
	isLocked bool
	// folder is where the tree lies within what is fetched.
	folder string
}

func (t *Tree) locate(ctx context.Context) error {
	name := t.options.Name
	if inner, ok := strings.CutPrefix(name, "<"); ok && strings.HasSuffix(inner, ">") {
		n, err := t.Nix(ctx)
		if err != nil {
			return err
		}
		path, err := n.FindFile(ctx, strings.TrimSuffix(inner, ">"))
		if err != nil {
			return err
		}
		return t.setPath(n.Store().Locate(path))
	}
	if _, err := os.Lstat(name); err == nil || filepath.IsAbs(name) || strings.HasPrefix(name, ".") {
		return t.setPath(name)
	}
	if !strings.Contains(name, ":") {
		// The project's own pin comes before the registry's entry of that name.
		if flake := flakeAround(t.options.Project); flake != "" && !strings.Contains(name, "/") {
			return t.locateInput(flake)
		}
		if head, _, _ := strings.Cut(name, "/"); head != "nixpkgs" {
			return errors.New("there is no such folder; name a folder, '<nixpkgs>', a flake reference, or an input of the project's flake")
		}
		name = "flake:" + name
	}
	return t.locateReference(ctx, name)
}

func (t *Tree) locateReference(ctx context.Context, reference string) (err error) {
	address, query, _ := strings.Cut(reference, "?")
	var kept []string
	for parameter := range strings.SplitSeq(query, "&") {
		if folder, ok := strings.CutPrefix(parameter, "dir="); !ok {
			kept = append(kept, parameter)
		} else if t.source.folder, err = url.PathUnescape(folder); err != nil {
			return err
		}
	}
	reference = strings.TrimSuffix(address+"?"+strings.Join(kept, "&"), "?")
	if t.source.origin, err = json.Marshal(reference); err != nil {
		return err
	}
	if t.source.isLocked = revision.MatchString(reference); !t.source.isLocked {
		// What the reference stands for today shows only once it is fetched.
		_, err = t.Path(ctx)
	}
	return err
}

// revision matches a flake reference that names one commit or one content.
var revision = regexp.MustCompile(`[?&]rev=[0-9a-f]{40}(&|$)|[?&]narHash=|^((github|gitlab|sourcehut):[^/]+/[^/]+|flake:[\w-]+)/[0-9a-f]{40}(\?|$)`)

// flakeAround returns the nearest folder that holds a flake.nix, from dir up to the root of its repository, or "".
func flakeAround(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "flake.nix")); err == nil {
			return dir
		}
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// locateInput reads the lock file, so that none of the project's code is evaluated.
func (t *Tree) locateInput(flake string) error {
	locked, err := target.LockedInput(flake, t.options.Name)
	if err != nil {
		return fmt.Errorf("there is no such folder, and %w", err)
	}
	var input struct{ Type, Path, Dir, NarHash, Rev string }
	if err := json.Unmarshal(locked, &input); err != nil {
		return fmt.Errorf("its entry in flake.lock is damaged: %w", err)
	}
	if input.Type == "path" && !filepath.IsAbs(input.Path) {
		return t.setPath(filepath.Join(flake, input.Path, input.Dir))
	}
	if input.NarHash == "" && input.Rev == "" {
		return errors.New("flake.lock has no hash or revision for it; run `nix flake lock`")
	}
	t.source = source{origin: locked, isLocked: true, folder: input.Dir}
	return nil
}

func (t *Tree) setPath(path string) error {
	path, err := filepath.Abs(path)
	if err == nil {
		t.source.path, err = filepath.EvalSymlinks(path)
	}
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s does not exist", path)
	}
	return err
}

// Path returns the tree's folder, or the file that stands for it. It has Nix fetch the tree if need be.
func (t *Tree) Path(ctx context.Context) (string, error) {
	if t.source.path != "" {
		return t.source.path, nil
	}
	n, err := t.Nix(ctx)
	if err != nil {
		return "", err
	}
	fetched, err := n.FetchTree(ctx, t.source.origin)
	if err == nil {
		err = t.setPath(filepath.Join(n.Store().Locate(fetched), t.source.folder))
	}
	return t.source.path, err
}

// identity returns a text that only trees with the same files share, or "" if the tree may change.
func (s source) identity() string {
	if s.isLocked {
		return string(s.origin) + s.folder
	}
	// The store may lie below another root.
	_, entry, _ := strings.Cut(s.path, cmp.Or(os.Getenv("NIX_STORE_DIR"), "/nix/store")+"/")
	if storeEntry.MatchString(entry) {
		return entry
	}
	return ""
}

var storeEntry = regexp.MustCompile(`^[0-9a-z]{32}-`)
