package verify

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/abspath"
	"tflint/nixparse"
)

// entryNames are the files that Nix's own commands start from.
var entryNames = []string{"default.nix", "shell.nix"}

const sayWhat = "say what to evaluate with --file FILE, --pkgs NIXPKGS or --flake .#ATTR"

// start is what one copy of the project is evaluated from: files, or outputs of a flake, spelled as for --flake.
type start struct{ files, flakes []string }

func (s start) String() string { return strings.Join(slices.Concat(s.files, s.flakes), ", ") }

// starts returns what to evaluate. A flake may use other code than the files beside it, and another nixpkgs, so both count.
func (v *verification) starts() []start {
	switch {
	case len(v.opts.Flakes) > 0:
		return []start{{flakes: v.opts.Flakes}}
	case v.opts.Pkgs != "" || v.opts.File != "":
		return []start{{files: []string{cmp.Or(v.opts.Pkgs, v.opts.File)}}}
	}
	files, flake := v.discover()
	switch {
	case flake == "":
		return []start{{files: files}}
	case len(v.opts.Attrs) > 0:
		var outputs []string
		for _, attr := range v.opts.Attrs {
			outputs = append(outputs, flake+"#"+attr)
		}
		return []start{{flakes: outputs}}
	case len(files) == 0:
		return []start{{flakes: []string{flake}}}
	}
	return []start{{files: files}, {flakes: []string{flake}}}
}

// discover finds the entry points where no flag names one: some files, a flake, or both.
func (v *verification) discover() (files []string, flake string) {
	if len(v.opts.Named) > 0 && !slices.ContainsFunc(v.opts.Named, func(path string) bool { return !isShell(path) }) {
		return v.opts.Named, ""
	}
	// In nixpkgs every folder has a default.nix, and only that of the root is an entry point.
	if v.opts.Nixpkgs != "" && abspath.Holds(v.opts.Nixpkgs, v.workDir) {
		return []string{v.display(filepath.Join(v.opts.Nixpkgs, "default.nix"))}, ""
	}
	for _, dir := range slices.Concat([]string{"."}, v.opts.Named, []string{v.opts.Root}) {
		if files, flake = v.entriesIn(dir); len(files) > 0 || flake != "" {
			break
		}
	}
	// As a rule nothing else reads a shell, wherever it lies.
	for _, path := range v.inQuestion() {
		if name := v.display(path); isShell(path) && !slices.Contains(files, name) && (flake == "" || v.isEntryPoint(path)) {
			files = append(files, name)
		}
	}
	if len(files) > 0 || flake != "" {
		return files, flake
	}
	if files = slices.DeleteFunc(slices.Clone(v.opts.Named), func(path string) bool { return !v.isEntryPoint(path) }); len(files) > 0 {
		return files, ""
	}
	return entryNames[:1], "" // whose error says what to do
}

func isShell(path string) bool { return filepath.Base(path) == "shell.nix" }

// entriesIn returns a folder's plain entry points, but for those that only lead to its flake, and the folder if it has a flake.
func (v *verification) entriesIn(dir string) (files []string, flake string) {
	if _, err := os.Stat(filepath.Join(dir, "flake.nix")); err == nil && len(v.opts.argumentNames()) == 0 {
		flake = dir
	}
	hasAttrs := len(v.opts.Attrs) > 0
	for _, name := range entryNames {
		path, _ := filepath.Abs(filepath.Join(dir, name)) // the working folder is known to exist
		text, _ := os.ReadFile(path)                      // isEntryPoint refuses one that cannot be read
		leadsToFlake := flake != "" && hasAny(string(text), "flake-compat", "getFlake")
		// -A is for the plain file, however that gets its packages.
		if (hasAttrs || !leadsToFlake) && v.isEntryPoint(path) {
			files = append(files, v.display(path))
		}
	}
	if hasAttrs && len(files) > 0 {
		return files, ""
	}
	return files, flake
}

// isEntryPoint reports whether Nix can call a file with the user's arguments. It cannot call an overlay, or a file for callPackage.
func (v *verification) isEntryPoint(path string) bool {
	text, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	file, err := nixparse.Parse(string(text))
	if err != nil {
		return true // Nix will say what is wrong
	}
	function, ok := nixparse.Unparen(file.Root).(*nixparse.Lambda)
	return !ok || function.Formals != nil && !slices.ContainsFunc(function.Formals.Items, func(formal *nixparse.Formal) bool {
		return formal.Default == nil && !slices.Contains(v.opts.argumentNames(), formal.Name)
	})
}
