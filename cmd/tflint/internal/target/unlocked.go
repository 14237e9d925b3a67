package target

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tflint/nixparse"
)

// declaredPins gives the inputs that the flake.nix in a folder declares, for want of a lock file.
// One that does not parse has none: it is reported when it is checked.
func declaredPins(dir string) []pin {
	text, err := readText(filepath.Join(dir, "flake.nix"))
	if err != nil {
		return nil
	}
	file, err := nixparse.Parse(text)
	if err != nil {
		return nil
	}
	pins := map[string]pin{}
	eachSetting(file, file.Root, nil, func(path []string, value string) {
		if len(path) != 3 || path[0] != "inputs" {
			return
		}
		p := pins[path[1]]
		p.name = path[1]
		switch path[2] {
		case "url":
			// In `github:NixOS/nixpkgs?ref=nixos-24.11`, each part may be the repository or the branch.
			p.urls = []string{strings.NewReplacer(":", "/", "?", "/", "&", "/", "=", "/").Replace(value)}
		case "repo", "id":
			p.repo = value
		case "ref":
			p.branch = value
		default:
			return
		}
		pins[p.name] = p
	})
	return slices.Collect(maps.Values(pins))
}

// eachSetting visits the values in some nested sets, each with its attribute path and without its quotes.
func eachSetting(file *nixparse.File, e nixparse.Expr, path []string, visit func(path []string, value string)) {
	set, ok := nixparse.Unparen(e).(*nixparse.Set)
	if !ok {
		visit(path, strings.Trim(file.Text(e), `"`))
		return
	}
	for _, binding := range set.Bindings {
		if assign, ok := binding.(*nixparse.Assign); ok {
			below := slices.Clip(path)
			for _, attr := range assign.Path {
				below = append(below, attr.Name)
			}
			eachSetting(file, assign.Value, below, visit)
		}
	}
}
