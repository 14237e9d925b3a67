package nix

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
)

// describePaths takes a value, or a list of them, to the store paths and to the derivations that make these.
const describePaths = `value:
let
  paths = map (item: "${item}") (if builtins.isList value then value else [ value ]);
  context = builtins.attrNames (builtins.getContext (builtins.concatStringsSep "" paths));
in
{
  inherit paths;
  derivations = builtins.filter (path: builtins.match ".*[.]drv" path != null) context;
}`

// Realise has Nix make the files that an expression stands for, and returns where they are on this machine.
// The expression is a function of the --arg and --argstr flags in args, and its paths are relative to dir.
func (n *Nix) Realise(ctx context.Context, dir, expression string, args ...string) ([]string, error) {
	evaluate := n.command(ctx, n.instantiate, slices.Concat([]string{"--eval", "--strict", "--read-write-mode", "--json"}, args, []string{"-"})...)
	// The expression may be longer than an argument can be.
	evaluate.Dir, evaluate.Stdin = dir, strings.NewReader("{ ... }@args: ("+describePaths+") (("+expression+") args)")
	out, err := outputOf(evaluate)
	if err != nil {
		return nil, err
	}
	var value struct{ Paths, Derivations []string }
	if err := json.Unmarshal([]byte(out), &value); err != nil {
		return nil, err
	}
	if len(value.Derivations) > 0 {
		build := filepath.Join(filepath.Dir(n.instantiate), "nix-build")
		if _, err := outputOf(n.command(ctx, build, append([]string{"--no-out-link"}, value.Derivations...)...)); err != nil {
			return nil, err
		}
	}
	for i, path := range value.Paths {
		value.Paths[i] = n.store.Locate(path)
	}
	return value.Paths, nil
}
