package catalog

import (
	"cmp"
	"slices"
	"strings"
)

// This file lets the answers of a real nixpkgs overrule the rows.

// In returns the facts as one set has them, such as "cudaPackages_12" or "python312Packages", in the place of
// the default set of its kind.
func (f *Facts) In(set string) *Facts {
	if set == "" {
		return f
	}
	narrowed := *f
	if strings.HasPrefix(set, defaultCUDASet) {
		narrowed.cudaSet = set
	} else {
		narrowed.pythonSet = set
	}
	return &narrowed
}

const (
	defaultCUDASet   = "cudaPackages"
	defaultPythonSet = "python3Packages"
)

// question spells a name of a scope for Nix.
func (f *Facts) question(scope Scope, name string) Question {
	q, cudaSet := Question{Name: name}, cmp.Or(f.cudaSet, defaultCUDASet)
	switch scope {
	case CUDAPackages:
		q.Set = cudaSet
	case Python:
		q.Set = cmp.Or(f.pythonSet, defaultPythonSet)
	case Toolkit:
		q.Set = cudaSet + ".cudatoolkit"
	case CuDNN:
		q.Set = cudaSet + ".cudnn"
	case Flags:
		q.Set = cudaSet + ".flags"
	case Lib:
		q.Set = "lib"
	default:
	}
	return q
}

// Answer returns what the real nixpkgs says of a name. Its Status is Unknown if there is none, or if it has not said.
func (f *Facts) Answer(scope Scope, name string) Answer {
	if f.Answers == nil {
		return Answer{}
	}
	answer := f.Answers.Get(f.question(scope, name))
	if answer.Status == Unknown && (f.cudaSet != "" || f.pythonSet != "") {
		// A set that is gone is a finding of its own, and the code will move to another.
		wide := *f
		wide.cudaSet, wide.pythonSet = "", ""
		return wide.Answer(scope, name)
	}
	_, isVersioned := ParseVersioned(name)
	_, isComponent := ComponentNamed(name)
	if answer.Status == Missing && scope == CUDAPackages && f.cudaSet == "" && (isVersioned || isComponent) {
		return f.inAnyCUDASet(name)
	}
	return answer
}

// Refusal returns the error with which the real nixpkgs' Python package declines to build, or "".
func (f *Facts) Refusal(name string) string {
	q := f.question(Python, name)
	q.Topic = RefusalTopic
	return f.Answers.Get(q).Refusal
}

// inAnyCUDASet answers for a package that comes and goes with the CUDA version, from the newest set that has it.
func (f *Facts) inAnyCUDASet(name string) Answer {
	best := Answer{Status: Missing}
	for _, version := range f.CUDA.Versions {
		if answer := f.Answers.Get(Question{Set: version.Attribute(), Name: name}); answer.Status != Unknown && answer.Status.Evaluates() {
			best = answer
		}
	}
	return best
}

// maxRenames ends a cycle of aliases.
const maxRenames = 16

// answeredSuccessor follows the real nixpkgs' aliases to their end, which must evaluate.
func (f *Facts) answeredSuccessor(scope Scope, name string) (Replacement, bool) {
	to, answer := Successor{Scope: scope}, f.Answer(scope, name)
	for links := 0; answer.Successor != "" && links < maxRenames; links++ {
		to = successorAt(to, answer.Successor)
		if strings.Contains(to.Path, ".") {
			answer = f.Answers.Get(f.question(to.Scope, "").Below(to.Path))
			// What that names in turn lies in a set of which the catalog knows nothing.
			answer.Successor = ""
		} else {
			answer = f.Answer(to.Scope, to.Path)
		}
	}
	return Replacement{Successor: to, Verified: true}, to.Path != "" && answer.Status != Unknown && answer.Status.Evaluates() && answer.Successor == ""
}

// successorAt takes one step from a name to a path in its set, which may lead into another scope.
func successorAt(from Successor, path string) Successor {
	head, rest, isDotted := strings.Cut(path, ".")
	switch {
	case isDotted && head == "pkgs":
		return successorAt(Successor{Scope: TopLevel}, rest)
	case isDotted && head == defaultCUDASet:
		return to(CUDAPackages, rest)
	case isDotted && head == defaultPythonSet && from.Scope == Python:
		return to(Python, rest)
	}
	return to(from.Scope, path)
}

// answeredOutputs returns a component's outputs besides "out", if the real nixpkgs has told them.
func (f *Facts) answeredOutputs(c *Component) ([]string, bool) {
	if f.Answers == nil {
		return nil, false
	}
	outputs := f.Answer(CUDAPackages, f.MemberName(c.Name)).Outputs
	return slices.DeleteFunc(slices.Clone(outputs), func(output string) bool { return output == "out" }), outputs != nil
}

// answeredArgument says whether the real nixpkgs' package takes an argument: Present, Missing or Unknown.
func (f *Facts) answeredArgument(scope Scope, name, argument string) Status {
	q := f.question(scope, name)
	q.Argument = argument
	return f.Answers.Get(q).Status
}
