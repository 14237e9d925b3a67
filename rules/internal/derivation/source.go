package derivation

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file reads a derivation's `src`, to say where its sources are.

// Source is rules.Source, which describes the fields.
type Source struct {
	File, Package string
	Path          string
	Only, Except  []string
	SkipsIgnored  bool
	Expression    string
	IsExtra       bool
}

// SourcesOf returns where the sources of a derivation are: several places if `src` is a choice or an
// argument, or if there are `srcs`. It never returns none. A filter that it cannot read keeps everything.
func (a *Analysis) SourcesOf(call *nixparse.Apply) []Source {
	sets := a.attributesOf(call)
	whose := Source{File: a.File.Path}
	if name := usage.Member(a.File, sets, "pname"); name != nil {
		whose.Package = a.knownText(usage.ValueOf(a.File, name), 4)
	} else if name := usage.Member(a.File, sets, "name"); name != nil {
		whose.Package = strings.Trim(a.knownText(usage.ValueOf(a.File, name), 4), "-")
	}
	name := a.sourceName(call)
	if name == nil {
		return []Source{whose}
	}
	sources, err := (&sourceReader{Finder: a.Finder, steps: 200}).ofName(a.File, name)
	if err != nil || len(sources) == 0 {
		sources = []Source{{Expression: a.standalone(name)}}
	}
	for i := range sources {
		sources[i].File, sources[i].Package = whose.File, whose.Package
	}
	return sources
}

// sourceName returns a derivation's `src` or `srcs`, or nil.
func (a *Analysis) sourceName(call *nixparse.Apply) *nixparse.Attr {
	sets := a.attributesOf(call)
	return cmp.Or(usage.Member(a.File, sets, "src"), usage.Member(a.File, sets, "srcs"))
}

// attributesOf returns the set literals that a builder is given.
func (a *Analysis) attributesOf(call *nixparse.Apply) []*nixparse.Set {
	_, attrs := BuilderOf(a.File, call)
	sets, _ := usage.Sets(a.File, attrs)
	return sets
}

var errNotLocal = errors.New("the sources are not a path that is written here")

// sourceReader follows a `src` to the paths that it is made of.
type sourceReader struct {
	*callers.Finder
	// steps ends a cycle.
	steps int
}

func (r *sourceReader) ofName(file *origin.File, name *nixparse.Attr) ([]Source, error) {
	if name == nil {
		return nil, errNotLocal
	}
	if origin.IsReference(name) {
		return r.ofVariable(file, file.Scopes.Resolve(name).Binding)
	}
	return r.of(file, usage.ValueOf(file, name))
}

func (r *sourceReader) of(file *origin.File, e nixparse.Expr) ([]Source, error) {
	if r.steps--; r.steps < 0 || e == nil {
		return nil, errNotLocal
	}
	switch e := origin.Result(e).(type) {
	case *nixparse.Path:
		written := file.Text(e)
		if len(e.Parts) > 1 || written[0] == '~' {
			return nil, errNotLocal
		}
		if !path.IsAbs(written) {
			written = path.Join(path.Dir(file.Path), written)
		}
		// A flake sees only what git does.
		return []Source{{Path: path.Clean(written), SkipsIgnored: file.Outputs() != nil}}, nil
	case *nixparse.Var:
		return r.ofVariable(file, file.Scopes.Resolve(e).Binding)
	case *nixparse.Select:
		return r.ofSelection(file, e)
	case *nixparse.If:
		return r.ofAll(file, e.Then, e.Else)
	case *nixparse.List:
		return r.ofAll(file, e.Items...)
	case *nixparse.String:
		return r.ofString(file, e)
	case *nixparse.Operation:
		if e.Op == nixparse.Concat {
			return r.ofAll(file, e.Operands...)
		}
		if e.Op == nixparse.Add && len(e.Operands) == 2 {
			tail := file.Of(e.Operands[1]).Text
			if written, ok := e.Operands[1].(*nixparse.Path); ok && len(written.Parts) == 1 {
				tail = file.Text(written)
			}
			return r.below(file, e.Operands[0], tail)
		}
	case *nixparse.Apply:
		return r.ofCall(file, e)
	}
	return nil, errNotLocal
}

func (r *sourceReader) ofAll(file *origin.File, all ...nixparse.Expr) ([]Source, error) {
	var sources []Source
	for _, e := range all {
		more, err := r.of(file, e)
		if err != nil {
			return nil, err
		}
		sources = append(sources, more...)
	}
	return sources, nil
}

// ofString reads "${self}" and "${self}/folder".
func (r *sourceReader) ofString(file *origin.File, quoted *nixparse.String) ([]Source, error) {
	if len(quoted.Parts) == 0 || len(quoted.Parts) > 2 {
		return nil, errNotLocal
	}
	start, ok := quoted.Parts[0].(*nixparse.Interpolation)
	switch {
	case !ok:
		return nil, errNotLocal
	case len(quoted.Parts) == 1:
		return r.of(file, start.Expr)
	}
	return r.below(file, start.Expr, file.Text(quoted.Parts[1]))
}

func (r *sourceReader) below(file *origin.File, base nixparse.Expr, tail string) ([]Source, error) {
	if !strings.HasPrefix(tail, "/") {
		return nil, errNotLocal
	}
	sources, err := r.of(file, base)
	for i := range sources {
		sources[i].Path = path.Join(sources[i].Path, tail)
	}
	return sources, err
}

func (r *sourceReader) ofSelection(file *origin.File, e *nixparse.Select) ([]Source, error) {
	variable, isVariable := e.Subject.(*nixparse.Var)
	if !isVariable {
		return nil, errNotLocal
	}
	var names []string
	for _, attr := range e.Path {
		if attr.Name != "outPath" && attr.Name != "sourceInfo" {
			names = append(names, attr.Name)
		}
	}
	switch binding := file.Scopes.Resolve(variable).Binding; {
	case len(names) == 0:
		return r.ofVariable(file, binding)
	case slices.Equal(names, []string{"self"}) && binding != nil && origin.IsFlakeInput(binding):
		return flakeOf(file), nil
	}
	return nil, errNotLocal
}

func flakeOf(file *origin.File) []Source {
	return []Source{{Path: path.Dir(file.Path), SkipsIgnored: true}}
}

func (r *sourceReader) ofVariable(file *origin.File, binding *scope.Binding) ([]Source, error) {
	if r.steps--; r.steps < 0 || binding == nil || binding.Definitions > 1 {
		return nil, errNotLocal
	}
	switch decl := binding.Decl.(type) {
	case *nixparse.Attr:
		return r.ofName(file, decl)
	case *nixparse.Formal:
		if binding.Name == "self" && origin.IsFlakeInput(binding) {
			return flakeOf(file), nil
		}
		return r.ofArgument(file, decl)
	}
	return nil, errNotLocal
}

// ofArgument gathers what each call passes, and the default where one passes nothing.
func (r *sourceReader) ofArgument(file *origin.File, formal *nixparse.Formal) ([]Source, error) {
	var sources []Source
	for _, call := range r.Calls(file, callers.FunctionOf(file, formal).Lambda) {
		args := r.Arguments(call)
		passed := args.AllNamed(formal.Name)
		if args.Unseen || len(args.Forwards) > 0 {
			return nil, errNotLocal
		}
		if len(passed) == 0 {
			byDefault, err := r.of(file, formal.Default)
			if err != nil {
				return nil, err
			}
			sources = append(sources, byDefault...)
		}
		for _, argument := range passed {
			more, err := r.ofName(argument.Set.File, argument.Name)
			if err != nil {
				return nil, err
			}
			sources = append(sources, more...)
		}
	}
	return sources, nil
}
