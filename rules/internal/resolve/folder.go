package resolve

import (
	"path"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// This file looks into the sets that have a package for each entry of a folder.

func (s *search) inFolder(folder, name string) []term {
	if s.isOfInterest(name) {
		for _, ending := range []string{".nix", "/default.nix", "/package.nix"} {
			if file := s.open(path.Join(folder, name+ending)); file != nil {
				at := Place{file, file.Root}
				return []term{{kind: built, at: at, defined: at}}
			}
		}
	}
	return []term{{kind: absent}}
}

// inListedFolders looks for a name in the folders that some code lists, and gives nil if none has it.
func (s *search) inListedFolders(name string, code ...Place) (terms []term, isFolder bool) {
	for _, place := range code {
		for _, folder := range listedFolders(place) {
			isFolder = true
			switch found := s.inFolder(folder, name); {
			case found[0].kind == absent:
			case spells(place, name):
				// A loop has no need to spell an entry, but to leave it out or to treat it apart.
				return perhapsAbsent(found), true
			default:
				return found, true
			}
		}
	}
	return nil, isFolder
}

// listedFolders returns the folders whose entries go into some code, sorted.
func listedFolders(code Place) []string {
	var folders []string
	for part := range code.File.Reach(code.Node) {
		nixparse.Walk(part, func(n nixparse.Node) bool {
			var folder nixparse.Expr
			switch n := n.(type) {
			case *nixparse.Apply:
				if origin.FunctionName(n) == "readDir" {
					folder = n.Args[0]
				}
			case *nixparse.Assign:
				if origin.BoundName(n) == "directory" {
					folder = n.Value
				}
			}
			if written, ok := code.File.Expand(folder).(*nixparse.Path); ok {
				folders = append(folders, path.Join(path.Dir(code.File.Path), code.File.Text(written)))
			}
			return true
		})
	}
	slices.Sort(folders)
	return folders
}

// directoryScope evaluates the set from which packagesFromDirectoryRecursive fills in the arguments of
// a file, which may be nil. Given newScope, it makes a scope of each folder on the way there.
func (s *search) directoryScope(file *origin.File, call *nixparse.Apply, called *origin.File) []term {
	options, here := s.evaluate(file, call.Args[0]), Place{file, call}
	newScope := s.members(options, "newScope")
	if len(newScope) == 0 {
		return s.scopeIn(s.attribute(options, "callPackage"))
	}
	scope := &stack{isFixedPoint: true, outer: s.scopeIn(newScope)}
	for _, folder := range listedFolders(here) {
		scope.layers = append(scope.layers, layer{body: here, folder: folder})
		if called == nil || !strings.HasPrefix(called.Path, folder+"/") {
			continue
		}
		// The folder of a package.nix is that one package, and no scope.
		below := strings.Split(strings.TrimSuffix(called.Path[len(folder)+1:], "/package.nix"), "/")
		for _, name := range below[:len(below)-1] {
			folder = path.Join(folder, name)
			scope.layers = append(scope.layers, layer{body: here, folder: folder})
		}
	}
	return []term{{kind: stacked, at: here, stack: scope}}
}
