package nixpkgs

import (
	"context"
	"path/filepath"

	"tflint/rules"
)

// importTree gives the package set for this machine, on which its fetchers are to run.
const importTree = `args:
let
  imported = import (/. + args.tflintTree);
in
if builtins.isFunction imported then imported (removeAttrs args [ "tflintTree" ]) else imported`

// FetchSource has Nix fetch a package's sources with the tree's fetchers, and returns where they are.
func (t *Tree) FetchSource(ctx context.Context, source rules.Source) ([]string, error) {
	tree, err := t.Path(ctx)
	if err != nil {
		return nil, err
	}
	n, err := t.Nix(ctx)
	if err != nil {
		return nil, err
	}
	expression := "args: (" + source.Expression + ") ((" + importTree + ") args)"
	return n.Realise(ctx, filepath.Dir(source.File), expression, append([]string{"--argstr", "tflintTree", tree}, t.options.Args...)...)
}
