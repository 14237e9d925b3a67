// Package usage says what the code around a package does with it, and what a join holds.
package usage

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// Kind is the way in which a package is used.
type Kind uint8

// The kinds of use.
const (
	Other       Kind = iota // tested, selected from, or passed on
	Path                    // as the start of a path: "${cudnn}/lib"
	Root                    // as a whole folder: "--with-cudnn=${cudnn}", CUDNN_ROOT = cudnn
	Input                   // in buildInputs or a list like it
	LibraryPath             // in a list for makeLibraryPath
)

// Use is one use of a package.
type Use struct {
	Kind Kind
	// Path is what follows the package, without the first slash. A * stands for a computed name.
	Path string
	// PathSpan is where Path is written, the first slash included. It is zero if Path is not this use's alone.
	PathSpan nixparse.Span
	// Interpolation is set if the package stands in a string.
	Interpolation *nixparse.Interpolation
	// Getter lists the outputs that the function which appends Path tries first.
	Getter []string
	// Binding is the attribute that an Input is listed in.
	Binding *nixparse.Assign
}

// Of says how the value of e is used.
func Of(file *origin.File, e nixparse.Expr) Use { return of(file, e, false) }

// of climbs from e. Once coerced is set, the value is a string.
func of(file *origin.File, e nixparse.Expr, coerced bool) Use {
	coerced, e = coerced || origin.LastName(e) == "outPath", origin.Around(e)
	switch parent := e.Parent().(type) {
	case *nixparse.Interpolation:
		if _, inString := parent.Parent().(*nixparse.String); inString {
			return interpolated(file, parent)
		}
	case *nixparse.Operation:
		if parent.Op == nixparse.Add {
			return added(parent, e)
		}
	case *nixparse.Apply:
		switch {
		case origin.FunctionName(parent) == "toString" && parent.Func != e:
			return of(file, parent, true)
		case guard.IsConditional(parent) && parent.Args[1] == e && origin.FunctionName(parent) == "optional":
			return listed(file, parent, maxAliases, agreements{})
		case guard.IsConditional(parent) && parent.Args[1] == e && !coerced:
			return asRootOnly(of(file, parent, false))
		case len(parent.Args) == 1 && parent.Args[0] == e && !coerced:
			return mapped(file, parent.Func)
		}
	case *nixparse.If:
		if parent.Cond != e && !coerced {
			return asRootOnly(of(file, parent, false))
		}
	case *nixparse.List:
		if !coerced {
			return listed(file, parent, maxAliases, agreements{})
		}
	case *nixparse.Assign:
		if _, inSet := parent.Parent().(*nixparse.Set); inSet && isEnvironmentName(SettingName(file, parent.Path[len(parent.Path)-1])) {
			return Use{Kind: Root}
		}
	}
	if coerced {
		return Use{Kind: Root}
	}
	return Use{}
}

// asRootOnly is the use of one branch of a choice. A path after the choice is the other branch's too.
func asRootOnly(use Use) Use {
	if use.Kind == Path {
		use.PathSpan = nixparse.Span{}
	}
	use.Interpolation = nil
	return use
}

func isEnvironmentName(name string) bool {
	if name == strings.ToUpper(name) {
		return name != strings.ToLower(name)
	}
	return slices.ContainsFunc([]string{"_ROOT", "_DIR", "_HOME", "_PATH"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

// index finds a child among siblings, which are in source order.
func index[N nixparse.Node](siblings []N, child nixparse.Node) int {
	at, _ := slices.BinarySearchFunc(siblings, child.Span().Start, func(sibling N, start int32) int { return int(sibling.Span().Start - start) })
	return at
}

func interpolated(file *origin.File, interpolation *nixparse.Interpolation) Use {
	rest := partsAfter(interpolation)
	use := pathIn(rest)
	if quoted, _ := interpolation.Parent().(*nixparse.String); len(rest) == 0 {
		if outer := of(file, quoted, true); outer.Kind == Path {
			use = outer
		}
	}
	use.Interpolation = interpolation
	return use
}

func partsAfter(interpolation *nixparse.Interpolation) []nixparse.Part {
	quoted, ok := interpolation.Parent().(*nixparse.String)
	if !ok {
		return nil
	}
	return quoted.Parts[index(quoted.Parts, interpolation)+1:]
}

// pathAfter reads the path that directly follows n.
func pathAfter(n nixparse.Node) Use {
	switch parent := n.Parent().(type) {
	case *nixparse.Interpolation:
		return pathIn(partsAfter(parent))
	case *nixparse.Operation:
		if parent.Op == nixparse.Add {
			return added(parent, n)
		}
	}
	return Use{}
}

func added(sum *nixparse.Operation, e nixparse.Node) Use {
	if next := index(sum.Operands, e) + 1; next < len(sum.Operands) {
		switch operand := nixparse.Unparen(sum.Operands[next]).(type) {
		case *nixparse.String:
			return pathIn(operand.Parts)
		case *nixparse.Path:
			return pathIn(operand.Parts)
		}
	}
	return Use{Kind: Root}
}

// pathIn reads the path that some parts of a string start with.
func pathIn(parts []nixparse.Part) Use { return pathAt(parts, 0) }

// pathAt reads the path that starts at an index into the first part.
func pathAt(parts []nixparse.Part, from int) Use {
	root := Use{Kind: Root}
	if len(parts) == 0 {
		return root
	}
	text, ok := parts[0].(*nixparse.Text)
	if !ok {
		return root
	}
	// A shell's quote may close between the two.
	raw := strings.TrimLeft(text.Raw[from:], `\"'`)
	if !strings.HasPrefix(raw, "/") || len(text.Raw)-from-len(raw) > 2 {
		return root
	}
	path := raw[:len(raw)-len(strings.TrimLeftFunc(raw, isPathRune))]
	start := text.Span().End - int32(len(raw))
	use := Use{Kind: Path, Path: path, PathSpan: nixparse.Span{Start: start, End: start + int32(len(path))}}
	if path == raw && strings.HasSuffix(path, "/targets/") && len(parts) > 1 {
		use.Path, use.PathSpan.End = path+"*", parts[1].Span().End
		if rest := pathIn(parts[2:]); rest.Kind == Path && rest.PathSpan.Start == use.PathSpan.End {
			use.Path, use.PathSpan.End = use.Path+"/"+rest.Path, rest.PathSpan.End
		}
	}
	if path == raw && len(parts) > 1 {
		if name := conventionalName(parts[1]); name != "" {
			use.Path, use.PathSpan = use.Path+name, nixparse.Span{}
		}
	}
	if use.Path = use.Path[1:]; use.Path == "" || use.Path == "." || use.Path[0] == '*' {
		return root
	}
	return use
}

// conventionalName returns what an interpolation adds to a path, where nixpkgs' name for it tells.
func conventionalName(part nixparse.Part) string {
	interpolation, ok := part.(*nixparse.Interpolation)
	if !ok {
		return ""
	}
	switch origin.LastName(interpolation.Expr) {
	case "sitePackages":
		return "lib/python"
	case "staticLibrary":
		return ".a"
	}
	return ""
}

func isPathRune(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("/._+-*", r)
}
