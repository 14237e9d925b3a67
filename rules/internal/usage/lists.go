package usage

import (
	"cmp"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// maxAliases bounds the variables that a value is followed through.
const maxAliases = 6

// agreements holds the use of each named list that a search has met, which it may meet by many ways.
type agreements map[*nixparse.Assign]Use

// listed says what becomes of a list.
func listed(file *origin.File, list nixparse.Expr, aliases int, known agreements) Use {
	list = wholeList(file, list)
	switch parent := list.Parent().(type) {
	case *nixparse.Apply:
		switch name := cmp.Or(file.Of(parent.Func).LibFunction(), origin.FunctionName(parent)); {
		case name == "makeLibraryPath":
			return Use{Kind: LibraryPath}
		case name == "makeIncludePath":
			return Use{Kind: Path, Path: "include", Getter: []string{"dev"}}
		case name == "makeSearchPath" && len(parent.Args) == 2:
			return Use{Kind: Path, Path: file.Of(parent.Args[0]).Text}
		case name == "makeSearchPathOutput" && len(parent.Args) == 3:
			return Use{Kind: Path, Path: file.Of(parent.Args[1]).Text, Getter: []string{file.Of(parent.Args[0]).Text}}
		case name == "concatStringsSep" && len(parent.Args) == 2 && isSeparator(file.Of(parent.Args[0])):
			return Use{Kind: Root}
		case mapperOf(parent, list) != nil:
			getter, isGetter := file.Getter(mapperOf(parent, list), nil)
			if !isGetter {
				return mapped(file, mapperOf(parent, list))
			}
			// The first getter decides, since an output that is chosen stays so.
			if use := listed(file, parent, aliases, known); use.Kind == Path {
				use.Getter = getter
				return use
			}
		}
	case *nixparse.Assign:
		name := parent.Path[len(parent.Path)-1].Name
		if _, inSet := parent.Parent().(*nixparse.Set); inSet && (strings.HasSuffix(name, "Inputs") || name == "packages" || name == "dependencies") {
			return Use{Kind: Input, Binding: parent}
		}
		// A list with a name has a use only if all the uses of the name agree.
		if binding := file.Scopes.Declared(parent.Parent(), name); binding != nil && aliases > 0 {
			if _, ok := known[parent]; !ok {
				// A cycle finds this.
				known[parent] = Use{}
				known[parent] = agreedUse(file, file.Scopes.Uses(binding), aliases-1, known)
			}
			return known[parent]
		}
	}
	return Use{}
}

func agreedUse(file *origin.File, uses []nixparse.Node, aliases int, known agreements) Use {
	var agreed Use
	for i, ref := range uses {
		var use Use
		if variable, ok := ref.(*nixparse.Var); ok {
			use = listed(file, variable, aliases, known)
		}
		switch {
		case i == 0, use.Kind == LibraryPath:
			agreed = use
		case (use.Kind != agreed.Kind || use.Path != agreed.Path || !slices.Equal(use.Getter, agreed.Getter)) && agreed.Kind != LibraryPath:
			agreed = Use{}
		}
	}
	return agreed
}

// isSeparator reports whether a value parts the roots in a search path.
func isSeparator(value origin.Value) bool {
	return value.Text == "," || value.Text == ":" || value.Text == ";"
}

// mapperOf returns the function that a call applies to each element of a list, or nil.
func mapperOf(call *nixparse.Apply, list nixparse.Expr) nixparse.Expr {
	last := len(call.Args) - 1
	switch origin.FunctionName(call) {
	case "map", "concatMap", "concatMapStrings", "concatMapStringsSep":
		if last > 0 && call.Args[last] == list {
			return call.Args[last-1]
		}
	case "forEach":
		if last == 1 && call.Args[0] == list {
			return call.Args[1]
		}
	}
	return nil
}

// parameterUses returns the uses of the one parameter of a function that is in view.
func parameterUses(file *origin.File, function nixparse.Expr) []nixparse.Node {
	lambda, ok := file.Expand(function).(*nixparse.Lambda)
	if !ok || lambda.Formals != nil {
		return nil
	}
	return file.Scopes.Uses(file.Scopes.Declared(lambda, lambda.Param.Name))
}

// mapped says what a function in view does with its argument. One that looks into several folders wants a root.
func mapped(file *origin.File, function nixparse.Expr) Use {
	var paths []string
	uses := parameterUses(file, function)
	for _, ref := range uses {
		// `p: "${lib.getDev p}/include"`
		if call, ok := ref.Parent().(*nixparse.Apply); ok && len(uses) == 1 {
			getter, isGetter := file.Getter(call.Func, call.Args[:len(call.Args)-1])
			if use := pathAfter(origin.Around(call)); isGetter && use.Kind == Path {
				return Use{Kind: Path, Path: use.Path, Getter: getter}
			}
		}
		use := pathAfter(ref)
		if use.Kind != Path {
			return Use{}
		}
		paths = append(paths, use.Path)
	}
	slices.Sort(paths)
	switch paths = slices.Compact(paths); {
	case len(paths) == 1:
		return Use{Kind: Path, Path: paths[0]}
	case slices.Equal(paths, []string{"include", "lib"}):
		return Use{Kind: Root}
	}
	return Use{}
}
