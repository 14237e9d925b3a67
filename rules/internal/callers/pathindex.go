package callers

import (
	"path"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// pathIndex holds the paths that one file names.
type pathIndex struct {
	file     *origin.File
	exact    map[string][]pathRef
	patterns []pathPattern
	// built holds the paths that start with a variable or the like, by their last name.
	// builtPatterns holds those with a computed part after that.
	built         map[string][]builtPath
	builtPatterns []builtPath
	folders       []folderUse
	// spelled holds the file's constant strings that have a slash. It is nil until it is needed.
	spelled map[string]bool
}

// pathPattern is a path with a computed part.
type pathPattern struct {
	node nixparse.Expr
	text pathText
}

// builtPath is a path such as `root + "/a.nix"`, whose base only the callers may know.
type builtPath struct {
	node, base nixparse.Expr
	tail       pathText
}

// folderUse is a call that takes in the files below a folder: listFilesRecursive, or with
// byDirectory packagesFromDirectoryRecursive.
type folderUse struct {
	call        *nixparse.Apply
	byDirectory bool
}

func (index *pathIndex) spells(part string) bool {
	if index.spelled == nil {
		index.spelled = map[string]bool{}
		nixparse.Walk(index.file.Root, func(n nixparse.Node) bool {
			if quoted, ok := n.(*nixparse.String); ok {
				if text, ok := quoted.Constant(); ok && strings.Contains(text, "/") {
					index.spelled[strings.TrimLeft(text, "./")] = true
				}
			}
			return true
		})
	}
	return index.spelled[strings.TrimLeft(part, "./")]
}

func (f *Finder) pathIndexOf(file *origin.File) *pathIndex {
	index := f.paths[file.Path]
	if index == nil || index.file != file {
		index = f.indexPaths(file)
		f.paths[file.Path] = index
	}
	return index
}

// pathIndexer fills a pathIndex.
type pathIndexer struct {
	*pathIndex
	*pathReader
	// recorded holds the joins that have been found to start with a path literal.
	recorded map[nixparse.Expr]bool
}

func (f *Finder) indexPaths(file *origin.File) *pathIndex {
	index := &pathIndex{file: file, exact: map[string][]pathRef{}, built: map[string][]builtPath{}}
	x := pathIndexer{index, f.readerFor(file), map[nixparse.Expr]bool{}}
	// These may append to something.
	var joins []nixparse.Expr
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		switch n := n.(type) {
		case *nixparse.Path:
			var text pathText
			text.addParts(file, n.Parts)
			x.add(n, text, true)
		case *nixparse.Apply:
			x.addCall(n)
		}
		if e, ok := n.(nixparse.Expr); ok && mayBuildPath(file, e) {
			joins = append(joins, e)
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
			x.add(e, pathText{prefix: f.flakeFolder(file.Path)}, false)
		}
	}
	for _, e := range joins {
		x.addBuilt(e)
	}
	return index
}

// mayBuildPath rules out most expressions by their shape alone. It must accept all that addBuilt would record.
func mayBuildPath(file *origin.File, e nixparse.Expr) bool {
	switch e := e.(type) {
	case *nixparse.Operation:
		return e.Op == nixparse.Add
	case *nixparse.String:
		if len(e.Parts) < 2 {
			return false
		}
		text, isText := e.Parts[1].(*nixparse.Text)
		return !isText || text.Raw[0] == '/' && !strings.ContainsAny(text.Raw, " \n")
	case *nixparse.Apply:
		return isPathAppend(file, e)
	}
	return false
}

func (f *Finder) flakeFolder(file string) string {
	dir := path.Dir(file)
	for len(dir) > 1 && f.Open(dir+"/flake.nix") == nil {
		dir = path.Dir(dir)
	}
	return dir
}

func (x pathIndexer) addCall(call *nixparse.Apply) {
	switch origin.FunctionName(call) {
	case "listFilesRecursive":
		x.folders = append(x.folders, folderUse{call: call})
	case "packagesFromDirectoryRecursive":
		x.folders = append(x.folders, folderUse{call: call, byDirectory: true})
	}
}

// add records a path, with whatever the code around it appends.
func (x pathIndexer) add(e nixparse.Expr, text pathText, followVariable bool) {
	file := x.file
	if mayBuildPath(file, e) {
		x.recorded[e] = true
	}
	e = origin.Around(e)
	switch parent := e.Parent().(type) {
	case *nixparse.Apply:
		if isPathConversion(origin.FunctionName(parent)) {
			x.add(parent, text, followVariable)
			return
		}
	case *nixparse.Operation:
		if parent.Op == nixparse.Add && parent.Operands[0] == e && !isRootFolder(file, e) {
			_, tail := split(file, parent)
			x.add(parent, text.followedBy(tail), followVariable)
			return
		}
	case *nixparse.Interpolation:
		if quoted, ok := parent.Parent().(*nixparse.String); ok && quoted.Parts[0] == parent && len(quoted.Parts) > 1 {
			text.addParts(file, quoted.Parts[1:])
			x.recorded[quoted] = true
			x.record(quoted, text)
			return
		}
	case *nixparse.Assign:
		if binding := file.Scopes.Declared(parent.Parent(), parent.Path[0].Name); binding != nil && followVariable {
			x.addExtensions(file.Scopes.Uses(binding), text)
		}
	}
	x.record(e, text)
}

// addExtensions records the uses of a variable that append to the path it holds.
func (x pathIndexer) addExtensions(uses []nixparse.Node, text pathText) {
	for _, use := range uses {
		if variable, ok := use.(*nixparse.Var); ok && origin.IsCoerced(variable) {
			x.add(variable, text, false)
		}
	}
}

func (x pathIndexer) record(e nixparse.Expr, text pathText) {
	if isFolderArgument(e) {
		return
	}
	texts := x.readings(text)
	// Through links one path can lead to a different file for each way into this one.
	files := map[*origin.File]bool{}
	for _, text := range texts {
		if len(texts) > 1 && x.finder.fileAt(text) != nil {
			files[x.finder.fileAt(text)] = true
		}
	}
	for _, text := range texts {
		if text.computed {
			x.patterns = append(x.patterns, pathPattern{e, text})
		} else {
			x.exact[text.prefix] = append(x.exact[text.prefix], pathRef{node: e, shared: len(files) > 1})
		}
	}
}

// pathReader reads the paths that one file spells.
type pathReader struct {
	finder *Finder
	dir    string
	// linked holds the other paths to dir, once they are needed.
	linked *[]string
}

func (f *Finder) readerFor(file *origin.File) *pathReader {
	return &pathReader{finder: f, dir: path.Dir(file.Path)}
}

// readings returns what a path may stand for. Nix takes ../ from the path by
// which it came to the file, so each link to a folder above the file may give another.
func (r *pathReader) readings(text pathText) []pathText {
	texts := []pathText{text.from(r.dir)}
	if strings.Contains(text.prefix, "..") {
		if r.linked == nil {
			r.linked = new(r.finder.LinkedPaths(r.dir))
		}
		for _, linked := range *r.linked {
			texts = append(texts, text.from(linked))
		}
	}
	return slices.Compact(texts)
}

// fileAt returns the file that a path stands for, or nil.
func (f *Finder) fileAt(text pathText) *origin.File {
	if text.computed || text.floating {
		return nil
	}
	if found := f.Open(text.prefix); found != nil {
		return found
	}
	return f.Open(text.prefix + "/default.nix")
}

// isFolderArgument reports whether an expression is the folder of a folderUse, and so not a way to its default.nix.
func isFolderArgument(e nixparse.Expr) bool {
	if assign, ok := e.Parent().(*nixparse.Assign); ok && assign.Path[0].Name == "directory" {
		set, isSet := assign.Parent().(*nixparse.Set)
		return isSet && isArgumentOf(origin.Around(set), "packagesFromDirectoryRecursive")
	}
	return isArgumentOf(e, "listFilesRecursive")
}

func isArgumentOf(e nixparse.Expr, function string) bool {
	call, ok := e.Parent().(*nixparse.Apply)
	return ok && origin.FunctionName(call) == function
}

// addBuilt records an expression that appends to a base, unless it is known to start with a path literal.
func (x pathIndexer) addBuilt(e nixparse.Expr) {
	base, tail := split(x.file, e)
	if base == nil || x.recorded[e] || isFolderArgument(origin.Around(e)) || strings.ContainsAny(tail.prefix+tail.suffix, " \n") {
		return
	}
	mayBePath := strings.HasPrefix(tail.prefix, "/") || tail.prefix == "" && tail.computed
	namesNixFile := !tail.computed && strings.HasSuffix(tail.prefix, ".nix")
	// Most such strings lead into packages, and are not worth a search for their base.
	if !mayBePath || !namesNixFile && !x.isLoaded(e) {
		return
	}
	built := builtPath{node: e, base: base, tail: tail}
	if name := path.Base(path.Clean(tail.prefix)); tail.computed {
		x.builtPatterns = append(x.builtPatterns, built)
	} else {
		x.built[name] = append(x.built[name], built)
	}
}

// isLoaded reports whether a value comes to import, callPackage or a list of modules within its file.
func (x pathIndexer) isLoaded(e nixparse.Expr) bool {
	search := flow{finder: x.finder, local: true}
	search.follow(x.file, e, route{steps: stepImport + stepApply, weak: true})
	for _, routes := range search.seen {
		if slices.ContainsFunc(routes, func(r route) bool { return !r.weak }) {
			return true
		}
	}
	return len(search.calls) > 0
}

// LoadsBuiltPath reports whether a file may load a path that is not written out in it.
func (f *Finder) LoadsBuiltPath(file *origin.File) bool {
	index := f.indexPaths(file)
	return len(index.built)+len(index.builtPatterns)+len(index.patterns)+len(index.folders) > 0
}
