package nix

import (
	"context"
	"encoding/json"
)

// fetchTree gives the store path of a source. The folder of a flake within that is no concern of the fetcher's.
const fetchTree = `{ json }: let source = builtins.fromJSON json; in
(builtins.fetchTree (if builtins.isAttrs source then removeAttrs source [ "dir" ] else source)).outPath`

// FetchTree puts a source into the store, and returns its store path. It evaluates none of its files.
// The source is JSON: the URL of a flake, or the attributes that a flake.lock has for an input.
func (n *Nix) FetchTree(ctx context.Context, source json.RawMessage) (path string, err error) {
	out, err := n.output(ctx, "--eval", "--read-write-mode", "--json", "--expr", fetchTree, "--argstr", "json", string(source))
	if err == nil {
		err = json.Unmarshal([]byte(out), &path)
	}
	return path, err
}
