package rewrite

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tflint/nixparse"
)

// nixpkgs' CI holds every file to nixfmt, so the tree shows what nixfmt would write.
func TestLayoutAgreesWithNixpkgs(t *testing.T) {
	trees := os.Getenv("TFLINT_TREES")
	if trees == "" {
		t.Skip("needs the folder of real trees that corpus/README.md lists: set TFLINT_TREES")
	}
	tree := os.DirFS(filepath.Join(trees, "26.11", "pkgs"))
	var files, recognised, bindings, same int
	err := fs.WalkDir(tree, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".nix") {
			return err
		}
		source, err := fs.ReadFile(tree, path)
		if err != nil || !strings.Contains(string(source), "++") {
			return err
		}
		parsed, err := new(nixparse.Parser).Parse(string(source))
		if err != nil {
			return err
		}
		file := NewFile(path, parsed)
		if files++; file.isNixfmt() {
			recognised++
		}
		nixparse.Walk(file.Root, func(n nixparse.Node) bool {
			if binding, ok := n.(*nixparse.Assign); ok && file.startsLine(n.Span().Start) && partsOf(binding.Value) != nil && !isList(binding.Value) {
				bindings++
				if code, ok := (&printer{File: file}).binding(binding); ok && code == file.Text(binding) {
					same++
				}
			}
			_, isString := n.(*nixparse.String)
			return !isString
		})
		return nil
	})
	t.Logf("%d of %d files are taken for nixfmt's; %d of %d bindings are printed as they stand", recognised, files, same, bindings)
	if err != nil || files == 0 || recognised < files || same*100 < bindings*99 {
		t.Errorf("want every file and 99%% of the bindings; error: %v", err)
	}
}
