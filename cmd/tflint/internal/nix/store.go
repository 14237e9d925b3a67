package nix

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Store is a Nix store whose files are on this machine.
type Store struct {
	// Dir is the folder as store paths spell it, usually /nix/store, and RealDir is where it is.
	Dir, RealDir string

	flags     []string
	throwaway bool
}

// Locate returns where a path is on this machine. One that is not in the store stays as it is.
func (s Store) Locate(path string) string {
	if rest, ok := strings.CutPrefix(path, s.Dir+"/"); ok {
		return filepath.Join(s.RealDir, rest)
	}
	return path
}

// probe is instantiated to try a store. Before 2.4, Nix would not hand the user's arguments to the runner.
const probe = `
if builtins.compareVersions builtins.nixVersion "2.4" < 0
then throw "this needs Nix 2.4 or later, and this is ${builtins.nixVersion}"
else derivation { name = "tflint-nix-probe"; system = "none"; builder = "none"; }`

// chooseStore takes the store that was asked for, else Nix's own if that works, else a throwaway one.
func (n *Nix) chooseStore(ctx context.Context) error {
	if uri := n.config.Store; uri != "" {
		if err := n.tryStore(ctx, uri, storeFlags(uri)); err != nil {
			return fmt.Errorf("cannot use the store %s: %w", uri, err)
		}
		return nil
	}
	// Asked to use a store that is not there, Nix would create it, as root.
	remote := os.Getenv("NIX_REMOTE")
	_, err := os.Stat(cmp.Or(os.Getenv("NIX_STORE_DIR"), "/nix/store"))
	if (err == nil || remote != "") && n.tryStore(ctx, remote, nil) == nil {
		return nil
	}
	dir := filepath.Join(n.config.Scratch, "store")
	n.store.throwaway = true
	if err := n.tryStore(ctx, dir, append(storeFlags(dir), "--option", "fsync-metadata", "false")); err != nil {
		return fmt.Errorf("cannot run %s: %w", n.instantiate, err)
	}
	return nil
}

func storeFlags(uri string) []string {
	if filepath.IsAbs(uri) || strings.HasPrefix(uri, "local?") {
		// A store in a folder has no build users, and Nix would look for the system's.
		return []string{"--store", uri, "--option", "build-users-group", ""}
	}
	return []string{"--store", uri}
}

// tryStore adopts a store if a derivation can be written to it and read back.
func (n *Nix) tryStore(ctx context.Context, uri string, flags []string) error {
	n.store.flags = flags
	drv, err := n.askForPath(ctx, "--expr", probe)
	if err != nil {
		return err
	}
	n.store.Dir = filepath.Dir(drv)
	if n.store.RealDir, err = filepath.EvalSymlinks(realDir(uri, n.store.Dir)); err == nil {
		_, err = os.Stat(n.store.Locate(drv))
	}
	if err != nil {
		return fmt.Errorf("its derivations must be readable on this machine: %w", err)
	}
	return nil
}

// realDir tells where the store named by uri keeps the paths that it spells with dir.
func realDir(uri, dir string) string {
	root, query, _ := strings.Cut(uri, "?")
	params, _ := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B"))
	root = strings.TrimPrefix(root, "local://")
	if !filepath.IsAbs(root) {
		root = params.Get("root")
	}
	switch {
	case params.Has("real"):
		return params.Get("real")
	case root != "":
		return filepath.Join(root, "nix", "store")
	}
	return dir
}
