package verify

import (
	"os"
	"path/filepath"
	"slices"

	"tflint/cmd/tflint/internal/abspath"
	"tflint/cmd/tflint/internal/engine"
	"tflint/nixparse"
)

// entryNames are the files that Nix's own commands start from.
var entryNames = []string{"default.nix", "shell.nix"}

// discover finds what to evaluate where no flag says so: some files, or else a flake.
func (v *verification) discover() (files []string, flake string) {
	if len(v.opts.Named) > 0 && !slices.ContainsFunc(v.opts.Named, func(path string) bool { return !isShell(path) }) {
		return v.opts.Named, ""
	}
	// In nixpkgs every folder has a default.nix, and only that of the root is an entry point.
	if v.opts.Nixpkgs != "" && abspath.Holds(v.opts.Nixpkgs, v.workDir) {
		return []string{v.display(filepath.Join(v.opts.Nixpkgs, "default.nix"))}, ""
	}
	for _, dir := range slices.Concat([]string{"."}, v.opts.Named, []string{v.opts.Root}) {
		if files, flake = v.entriesIn(dir); flake != "" {
			return nil, flake
		} else if len(files) > 0 {
			break
		}
	}
	// Nothing else reads a shell, wherever it lies.
	for _, path := range v.inQuestion() {
		if name := v.display(path); isShell(path) && !slices.Contains(files, name) {
			files = append(files, name)
		}
	}
	if len(files) == 0 {
		files = slices.DeleteFunc(slices.Clone(v.opts.Named), func(path string) bool {
			text, err := os.ReadFile(path)
			return err != nil || v.needsArguments(string(text))
		})
	}
	if len(files) == 0 {
		return entryNames[:1], "" // whose error says what to do
	}
	return files, ""
}

func isShell(path string) bool { return filepath.Base(path) == "shell.nix" }

// entriesIn prefers a folder's plain files to its flake, unless the flake is fixed or they only lead to it.
func (v *verification) entriesIn(dir string) (files []string, flake string) {
	flakeFile, err := resolve(filepath.Join(dir, "flake.nix"))
	hasFlake := err == nil && len(v.opts.Args)+len(v.opts.ArgStrs) == 0
	// -A is for the default.nix, however that gets its packages.
	mayPreferFlake := hasFlake && len(v.opts.Attrs) == 0
	for _, name := range entryNames {
		path, _ := filepath.Abs(filepath.Join(dir, name)) // the working folder is known to exist
		data, err := os.ReadFile(path)
		text := string(data)
		if err == nil && !v.needsArguments(text) && (!mayPreferFlake || !hasAny(text, "flake-compat", "getFlake")) {
			files = append(files, v.display(path))
		}
	}
	isFixed := slices.ContainsFunc(v.changes, func(c engine.Change) bool { return c.Path == flakeFile })
	if hasFlake && len(files) == 0 || mayPreferFlake && isFixed {
		return nil, dir
	}
	return files, ""
}

// needsArguments reports whether a file is a function that the user's arguments do not satisfy, as one for callPackage is.
func (v *verification) needsArguments(text string) bool {
	file, err := nixparse.Parse(text)
	if err != nil {
		return false
	}
	function, ok := nixparse.Unparen(file.Root).(*nixparse.Lambda)
	return ok && function.Formals != nil && slices.ContainsFunc(function.Formals.Items, func(formal *nixparse.Formal) bool {
		return formal.Default == nil && !slices.Contains(v.opts.argumentNames(), formal.Name)
	})
}
