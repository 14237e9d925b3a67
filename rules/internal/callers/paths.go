package callers

import (
	"path"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// pathRef is an expression whose value is, or may be, the path of a file.
type pathRef struct {
	node         nixparse.Expr
	shared, weak bool
	// listed is set if the value is a list that holds the path.
	listed bool
	// byDirectory is set if the node is a call of packagesFromDirectoryRecursive that calls the file.
	byDirectory bool
}

// pathIndex holds the paths that one file names.
type pathIndex struct {
	file     *origin.File
	exact    map[string][]nixparse.Expr
	patterns []pathPattern
	// listings are the lists of all the files below a folder.
	listings []pathPattern
	// directories are the calls of packagesFromDirectoryRecursive.
	directories []pathPattern
}

// pathPattern is a path with a computed part between its prefix and suffix.
type pathPattern struct {
	node           nixparse.Expr
	prefix, suffix string
}

// pathsTo returns the expressions of a file that name another, or the folder that stands for it.
func (f *Finder) pathsTo(file *origin.File, target string) []pathRef {
	index := f.paths[file.Path]
	if index == nil || index.file != file {
		index = f.indexPaths(file)
		f.paths[file.Path] = index
	}
	names := []string{target}
	if path.Base(target) == "default.nix" {
		names = append(names, path.Dir(target))
	}
	var refs []pathRef
	for _, listing := range index.listings {
		if strings.HasPrefix(target, listing.prefix) {
			refs = append(refs, pathRef{node: listing.node, shared: true, weak: true, listed: true})
		}
	}
	for _, directory := range index.directories {
		if f.isPackageIn(directory.prefix, target) {
			refs = append(refs, pathRef{node: directory.node, shared: true, weak: true, byDirectory: true})
		}
	}
	for _, name := range names {
		for _, node := range index.exact[name] {
			refs = append(refs, pathRef{node: node, weak: strings.HasPrefix(file.Path, name+"/")})
		}
		for _, pattern := range index.patterns {
			rest, ok := strings.CutPrefix(name, pattern.prefix)
			// The computed part is taken to be one name.
			if middle, ends := strings.CutSuffix(rest, pattern.suffix); ok && ends && !strings.Contains(strings.TrimPrefix(middle, "/"), "/") {
				refs = append(refs, pathRef{node: pattern.node, shared: true, weak: true})
			}
		}
	}
	return refs
}

// isPackageIn reports whether packagesFromDirectoryRecursive calls a file. It calls each Nix file
// below its directory, but of a folder with a package.nix that file alone.
func (f *Finder) isPackageIn(directory, file string) bool {
	if !strings.HasPrefix(file, directory+"/") {
		return false
	}
	for dir := path.Dir(file); len(dir) >= len(directory) && len(dir) > 1; dir = path.Dir(dir) {
		if only := dir + "/package.nix"; only != file && f.Open(only) != nil {
			return false
		}
	}
	return true
}

// directoryCall returns the call of packagesFromDirectoryRecursive to which a binding gives its directory, or nil.
func directoryCall(assign *nixparse.Assign) *nixparse.Apply {
	set, ok := assign.Parent().(*nixparse.Set)
	if !ok || assign.Path[0].Name != "directory" {
		return nil
	}
	if call, ok := origin.Around(set).Parent().(*nixparse.Apply); ok && origin.FunctionName(call) == "packagesFromDirectoryRecursive" {
		return call
	}
	return nil
}

func (f *Finder) indexPaths(file *origin.File) *pathIndex {
	index := &pathIndex{file: file, exact: map[string][]nixparse.Expr{}}
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		if literal, ok := n.(*nixparse.Path); ok {
			var text pathText
			text.addParts(file, literal.Parts)
			index.add(literal, text, true)
		}
		return true
	})
	// A flake's self stands for its folder.
	for _, variable := range file.Vars {
		if variable.Name != "self" && variable.Name != "inputs" {
			continue
		}
		e := nixparse.Expr(variable)
		if selection, ok := e.Parent().(*nixparse.Select); ok {
			e = selection
		}
		if text := strings.TrimSuffix(file.Text(e), ".outPath"); (text == "self" || text == "inputs.self") && origin.IsCoerced(e) {
			index.add(e, pathText{prefix: f.flakeFolder(file.Path)}, false)
		}
	}
	return index
}

func (f *Finder) flakeFolder(file string) string {
	dir := path.Dir(file)
	for len(dir) > 1 && f.Open(dir+"/flake.nix") == nil {
		dir = path.Dir(dir)
	}
	return dir
}

// add records a path, with whatever the code around it appends.
func (index *pathIndex) add(e nixparse.Expr, text pathText, followVariable bool) {
	file := index.file
	e = origin.Around(e)
	if call, ok := e.Parent().(*nixparse.Apply); ok && origin.FunctionName(call) == "toString" {
		index.add(call, text, followVariable)
		return
	}
	switch parent := e.Parent().(type) {
	case *nixparse.Apply:
		if origin.FunctionName(parent) == "listFilesRecursive" {
			index.listings = append(index.listings, pathPattern{node: parent, prefix: resolve(file, text.prefix) + "/"})
			return
		}
	case *nixparse.Operation:
		if parent.Op == nixparse.Add && parent.Operands[0] == e {
			for _, operand := range parent.Operands[1:] {
				text.addExpr(file, operand)
			}
			index.add(parent, text, followVariable)
			return
		}
	case *nixparse.Interpolation:
		if quoted, ok := parent.Parent().(*nixparse.String); ok && quoted.Parts[0] == parent && len(quoted.Parts) > 1 {
			text.addParts(file, quoted.Parts[1:])
			index.record(quoted, text)
			return
		}
	case *nixparse.Assign:
		if call := directoryCall(parent); call != nil && !text.computed {
			index.directories = append(index.directories, pathPattern{node: call, prefix: resolve(file, text.prefix)})
			return
		}
		if binding := file.Scopes.Declared(parent.Parent(), parent.Path[0].Name); binding != nil && followVariable {
			index.addExtensions(file.Scopes.Uses(binding), text)
		}
	}
	index.record(e, text)
}

// addExtensions records the uses of a variable that append to the path it holds.
func (index *pathIndex) addExtensions(uses []nixparse.Node, text pathText) {
	for _, use := range uses {
		if variable, ok := use.(*nixparse.Var); ok && origin.IsCoerced(variable) {
			index.add(variable, text, false)
		}
	}
}

func (index *pathIndex) record(e nixparse.Expr, text pathText) {
	name := resolve(index.file, text.prefix)
	if !text.computed {
		index.exact[name] = append(index.exact[name], e)
		return
	}
	if strings.HasSuffix(text.prefix, "/") {
		name += "/"
	}
	index.patterns = append(index.patterns, pathPattern{node: e, prefix: name, suffix: text.suffix})
}

func resolve(file *origin.File, written string) string {
	if path.IsAbs(written) {
		return path.Clean(written)
	}
	return path.Join(path.Dir(file.Path), written)
}

// pathText is the text of a path: what comes before its first computed part, and after its last.
type pathText struct {
	prefix, suffix string
	computed       bool
}

func (t *pathText) addText(text string) {
	const longestPath = 4096
	if len(t.prefix)+len(t.suffix) > longestPath {
		return
	}
	if t.computed {
		t.suffix += text
	} else {
		t.prefix += text
	}
}

func (t *pathText) addParts(file *origin.File, parts []nixparse.Part) {
	for _, part := range parts {
		switch part := part.(type) {
		case *nixparse.Text:
			t.addText(part.Raw)
		case *nixparse.Interpolation:
			t.addExpr(file, part.Expr)
		}
	}
}

func (t *pathText) addExpr(file *origin.File, e nixparse.Expr) {
	if value := file.Of(e); value.IsText {
		t.addText(value.Text)
		return
	}
	switch e := nixparse.Unparen(e).(type) {
	case *nixparse.String:
		t.addParts(file, e.Parts)
	case *nixparse.Path:
		t.addParts(file, e.Parts)
	default:
		t.computed, t.suffix = true, ""
	}
}
