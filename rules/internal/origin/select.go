package origin

import (
	"cmp"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
)

// maxPath is longer than any path that a rule asks about.
const maxPath = 6

func (f *File) ofSelect(e *nixparse.Select) Value {
	value, _ := f.Prefix(e, len(e.Path))
	switch {
	case e.Default == nil:
	case value.Output != "":
		return Value{}
	case !value.IsKnown() || value.Lookalike:
		if fallback := f.Of(e.Default); fallback.IsKnown() && !fallback.IsStdenv() {
			return either(value, fallback)
		}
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
			value = nixpkgs()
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
	if set.Nested != nil {
		return f.ofMembers(f.Below(set.Nested, name))
	}
	if set.Set != nil {
		if members := f.definitionsIn(set, name); len(members) > 0 && (!set.Is() || !isPublishedVersion(members[0])) {
			return f.ofMember(set, code, members)
		}
		if set.Kind == Made && name == "finalPackage" {
			return set
		}
	}
	if set.Kind == Arguments {
		if formal := f.Scopes.Declared(set.Argument.Owner, name); formal != nil {
			return f.OfBinding(formal)
		}
		if IsFlakeInput(set.Argument) {
			return f.ofInput(name)
		}
	}
	if _, isPackage := set.Package(); isPackage {
		switch {
		case isOutputName(name):
			set.Output, set.Getter = name, nil
			return set
		case isSamePackage(name):
			return set
		}
	}
	value := below(set, name)
	value.Argument, value.Doubtful = set.Argument, set.Doubtful
	value.Holder, value.Root = code, set.Root
	if set.Is() {
		value.Root = code
	}
	if set.IsKnown() {
		return value
	}
	return orLookalike(value, name)
}

// definitionsIn returns where the literal of a value defines an attribute. A derivation has its passthru's too.
func (f *File) definitionsIn(set Value, name string) []*nixparse.Attr {
	if set.Kind == Made {
		if passed := f.Below(f.Members(set.Set, "passthru"), name); len(passed) > 0 {
			return passed
		}
	}
	return f.Members(set.Set, name)
}

// isPublishedVersion reports whether a name is a CUDA version that nixpkgs' own package set takes from a smaller one.
func isPublishedVersion(member *nixparse.Attr) bool {
	_, isInherited := member.Parent().(*nixparse.Inherit)
	_, isVersioned := catalog.ParseVersioned(member.Name)
	return isInherited && isVersioned
}

func (f *File) ofMember(set Value, code Ref, members []*nixparse.Attr) Value {
	value := f.ofMembers(members)
	if set.Kind == Nixpkgs {
		value = orLookalike(value, members[0].Name)
	}
	if _, hasRole := byRole(members[0].Name); hasRole && set.Is() {
		// An overlay's cudaPackages is reached through the overlay, not through its definition.
		value.Argument, value.Holder, value.Root = set.Argument, code, code
	}
	return value
}

// Step returns the path of an attribute of the part of nixpkgs at a path, and false past the longest path that matters.
func Step(path []string, name string) ([]string, bool) {
	set := nixpkgs(path...)
	if _, isPackage := set.Package(); isPackage && IsPackageItself(name) {
		return path, true
	}
	value := below(set, name)
	return value.Path, value.Kind == Nixpkgs
}

// IsPackageItself reports whether a package's attribute of that name is one of its outputs, or the package in another form.
func IsPackageItself(name string) bool { return isOutputName(name) || isSamePackage(name) }

func isSamePackage(name string) bool {
	return name == "outPath" || name == "__spliced" || name == "buildHost" || name == "hostTarget" || name == "buildBuild"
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
	var guess, python *nixparse.With
	for with := innermost; with != nil; with = f.Scopes.EnclosingWith(with) {
		set := f.subjectOf(with)
		switch f.holds(set, with.Subject, name) {
		case Surely:
			value := f.Attribute(set, Ref{Expr: with.Subject}, name)
			value.Doubtful = value.Doubtful || doubtful
			return value
		case Perhaps:
			doubtful, guess = true, with
		case Not:
			if python == nil && set.IsPythonSet() {
				python = with
			}
		}
	}
	// Few of the Python packages are known by name, but what no other set can have is one of them.
	if guess = cmp.Or(guess, python); guess == nil {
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

// Certainty is an answer that may be open.
type Certainty uint8

// The answers.
const (
	Not Certainty = iota
	Perhaps
	Surely
)

// Negated is the certainty of the opposite.
func (c Certainty) Negated() Certainty {
	if c == Perhaps {
		return c
	}
	return Certain(c == Not)
}

// Certain is the certainty of something that is known.
func Certain(holds bool) Certainty {
	if holds {
		return Surely
	}
	return Not
}

// holds says whether a set has an attribute.
func (f *File) holds(set Value, code nixparse.Expr, name string) Certainty {
	switch {
	case set.Set != nil && f.Member(set.Set, name) != nil, len(f.Below(set.Nested, name)) > 0:
		return Surely
	case set.Kind == Literal, f.Text(code) == "builtins":
		return Not
	case set.Kind == Arguments && f.Scopes.Declared(set.Argument.Owner, name) != nil:
		return Surely
	case set.Kind == Nixpkgs:
		return Holds(set.Path, name)
	}
	return Perhaps
}

// Holds says whether the part of nixpkgs at a path has, or once had, an attribute.
func Holds(path []string, name string) Certainty {
	set := nixpkgs(path...)
	_, isCUDASet := set.IsCUDASet()
	_, isPythonName := catalog.Lookup(catalog.Python, name)
	isPythonName = isPythonName || catalog.IsTensorFlowWheel(name) || catalog.IsWithCUDA(name)
	switch {
	case set.Is():
		return Certain(!inLib(name) && !isPythonName && !catalog.OnlyInCUDAScope(name))
	case isCUDASet:
		return Certain(inCUDASet(name))
	case set.IsStdenv():
		return Certain(name == "lib" || name == "cc" || name == "mkDerivation")
	case set.IsPythonSet():
		_, isInterpreter := InterpreterVersion(name)
		return Certain(isPythonName || name == "tensorrt" ||
			NamesOwnPython(name) || strings.HasPrefix(name, "python") && !isInterpreter || strings.HasPrefix(name, "buildPython"))
	case path[0] == "lib":
		return Certain(inLib(name))
	case strings.HasPrefix(set.Name(), "linuxPackages"):
		return Certain(strings.HasPrefix(name, "nvidia"))
	case set.Is("xorg"), set.Is("perlPackages"), set.Is("gst_all_1"):
		return Not
	}
	return Perhaps
}
