package nix

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
)

// fetchLocked gives the store path of an input. Its folder within that is no concern of the fetcher's.
const fetchLocked = `{ locked }: (builtins.fetchTree (removeAttrs (builtins.fromJSON locked) [ "dir" ])).outPath`

// FetchLocked puts an input of a flake.lock into the store, given its locked attributes, and returns its store path.
func (n *Nix) FetchLocked(ctx context.Context, locked json.RawMessage) (path string, err error) {
	err = n.askForJSON(ctx, &path, n.instantiate, "--eval", "--read-write-mode", "--json", "--expr", fetchLocked, "--argstr", "locked", string(locked))
	return path, err
}

// FetchFlake puts the files of a flake reference into the store, and returns their store path. It evaluates none of them.
func (n *Nix) FetchFlake(ctx context.Context, reference string) (string, error) {
	if n.nix == "" {
		return "", errors.New("a flake reference needs the nix command, which is not beside " + n.instantiate)
	}
	if strings.HasPrefix(reference, "-") {
		return "", errors.New("a flake reference does not start with a dash")
	}
	var fetched struct{ StorePath string }
	err := n.askForJSON(ctx, &fetched, n.nix, "flake", "prefetch", "--json", reference)
	return fetched.StorePath, err
}

func (n *Nix) askForJSON(ctx context.Context, into any, program string, args ...string) error {
	out, err := n.output(ctx, program, args...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(out), into)
}
