package origin

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
)

// maxPath is longer than any path that a rule asks about.
const maxPath = 6

func (f *File) ofSelect(e *nixparse.Select) Value {
	value, _ := f.Prefix(e, len(e.Path))
	if e.Default != nil && value.Output != "" {
		return Value{}
	}
	return value
}

// Prefix returns the value of a selection's subject and its first depth attributes, and that code.
func (f *File) Prefix(e *nixparse.Select, depth int) (Value, Ref) {
	value, code := f.Of(e.Subject), Ref{Expr: e.Subject}
	for i, attr := range e.Path[:depth] {
		if name, ok := f.NameOf(attr); ok {
			value = f.Attribute(value, code, name)
		} else if value.Name() == "legacyPackages" || value.Is("pkgsCross") {
			value = Value{Kind: Nixpkgs, Foreign: value.Foreign}
		} else {
			value = Value{Argument: value.Argument}
		}
		code = Ref{Expr: e, Depth: i + 1}
	}
	return value, code
}

// Subject returns what an attribute name is taken from, in a selection or an inherit with a source.
func (f *File) Subject(attr *nixparse.Attr) (Value, Ref, bool) {
	switch parent := attr.Parent().(type) {
	case *nixparse.Select:
		value, code := f.Prefix(parent, slices.Index(parent.Path, attr))
		return value, code, true
	case *nixparse.Inherit:
		if parent.From != nil {
			return f.Of(parent.From), Ref{Expr: parent.From.Expr}, true
		}
	}
	return Value{}, Ref{}, false
}

// NameOf returns the name of an attribute, also of `${name}` where that is a constant string.
func (f *File) NameOf(attr *nixparse.Attr) (string, bool) {
	if !attr.Dynamic {
		return attr.Name, true
	}
	quoted, ok := attr.Expr.(*nixparse.String)
	if !ok {
		value := f.Of(attr.Expr)
		return value.Text, value.IsText
	}
	var name strings.Builder
	for _, part := range quoted.Parts {
		text := Value{Text: f.Text(part), IsText: !strings.Contains(f.Text(part), `\`)}
		if inner, ok := part.(*nixparse.Interpolation); ok {
			text = f.Of(inner.Expr)
		}
		if !text.IsText {
			return "", false
		}
		name.WriteString(text.Text)
	}
	return name.String(), true
}

// Attribute returns an attribute of a set, which is written as code.
func (f *File) Attribute(set Value, code Ref, name string) Value {
	if set.Set != nil {
		if member := f.Member(set.Set, name); member != nil && (!set.Is() || !isPublishedVersion(member)) {
			return f.ofMember(set, code, member)
		}
	}
	if set.Kind == Arguments {
		if formal := f.Scopes.Declared(set.Argument.Owner, name); formal != nil {
			return f.OfBinding(formal)
		}
	}
	if _, isPackage := set.Package(); isPackage {
		switch {
		case isOutputName(name):
			set.Output, set.Getter = name, nil
			return set
		case name == "outPath", name == "__spliced", name == "buildHost", name == "hostTarget", name == "buildBuild":
			return set
		}
	}
	value := below(set, name)
	value.Argument, value.Doubtful, value.Foreign = set.Argument, set.Doubtful, set.Foreign || value.Foreign
	value.Holder, value.Root = code, set.Root
	if set.Is() {
		value.Root = code
	}
	return value
}

// isPublishedVersion reports whether a name is a CUDA version that nixpkgs' own package set takes from a smaller one.
func isPublishedVersion(member *nixparse.Attr) bool {
	_, isInherited := member.Parent().(*nixparse.Inherit)
	_, isVersioned := catalog.ParseVersioned(member.Name)
	return isInherited && isVersioned
}

func (f *File) ofMember(set Value, code Ref, member *nixparse.Attr) Value {
	value := f.OfDefinition(member)
	if _, hasRole := byRole(member.Name); hasRole && set.Is() {
		// An overlay's cudaPackages is reached through the overlay, not through its definition.
		value.Argument, value.Holder, value.Root = set.Argument, code, code
	}
	return value
}

// below is the kind and path of an attribute.
func below(set Value, name string) Value {
	if set.Kind == Literal || set.Kind == Null {
		return Value{}
	}
	if value, ok := byRole(name); ok {
		return value
	}
	switch {
	case set.Is(), set.Kind == Arguments:
		return topLevel(name)
	case name == "legacyPackages":
		return nixpkgs(name)
	case name == "nixpkgs", set.Is("legacyPackages"), set.Is("pkgsCross"):
		return nixpkgs()
	case set.Kind != Nixpkgs:
		return Value{Kind: set.Kind}
	case set.IsStdenv() && name == "lib":
		return topLevel(name)
	case name == "pkgs" && isPythonName(set.Name()):
		return nixpkgs(pythonSet)
	case name == "pkgs" && (set.IsPythonSet() || isCUDASetName(set.Name())):
		return nixpkgs()
	case len(set.Path) == maxPath:
		return Value{}
	}
	return nixpkgs(append(slices.Clip(set.Path), name)...)
}

// fromWith is the value of a name that no binding supplies, under a with and those around it.
func (f *File) fromWith(innermost *nixparse.With, name string) Value {
	doubtful := false
	var guess *nixparse.With
	for with := innermost; with != nil; with = f.Scopes.EnclosingWith(with) {
		set := f.subjectOf(with)
		switch f.holds(set, with.Subject, name) {
		case surely:
			value := f.Attribute(set, Ref{Expr: with.Subject}, name)
			value.Doubtful = value.Doubtful || doubtful
			return value
		case perhaps:
			doubtful, guess = true, with
		case not:
		}
	}
	if guess == nil {
		return Value{}
	}
	// Only one set can supply it, or the outermost is the likeliest.
	return f.Attribute(f.subjectOf(guess), Ref{Expr: guess.Subject}, name)
}

func (f *File) subjectOf(with *nixparse.With) Value {
	value, ok := f.subjects[with]
	if !ok {
		value = f.Of(with.Subject)
		if f.subjects == nil {
			f.subjects = map[*nixparse.With]Value{}
		}
		f.subjects[with] = value
	}
	return value
}

type certainty uint8

const (
	not certainty = iota
	perhaps
	surely
)

func certain(holds bool) certainty {
	if holds {
		return surely
	}
	return not
}

// holds says whether a set has an attribute.
func (f *File) holds(set Value, code nixparse.Expr, name string) certainty {
	_, isCUDASet := set.IsCUDASet()
	_, isPythonName := catalog.Lookup(catalog.Python, name)
	switch {
	case set.Set != nil && f.Member(set.Set, name) != nil:
		return surely
	case set.Kind == Literal:
		return not
	case set.Kind == Arguments && f.Scopes.Declared(set.Argument.Owner, name) != nil:
		return surely
	case set.Is():
		return certain(!inLib(name) && !isPythonName && !catalog.OnlyInCUDAScope(name))
	case isCUDASet:
		return certain(inCUDASet(name))
	case set.IsStdenv():
		return certain(name == "lib" || name == "cc" || name == "mkDerivation")
	case set.IsPythonSet():
		return certain(isPythonName || strings.HasPrefix(name, "python") || strings.HasPrefix(name, "buildPython"))
	case set.Kind == Nixpkgs && set.Path[0] == "lib":
		return certain(inLib(name))
	case set.Kind == Nixpkgs && strings.HasPrefix(set.Name(), "linuxPackages"):
		return certain(strings.HasPrefix(name, "nvidia"))
	case set.Is("xorg"), set.Is("perlPackages"), set.Is("gst_all_1"), f.Text(code) == "builtins":
		return not
	}
	return perhaps
}
