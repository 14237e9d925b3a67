package callers

import (
	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// FunctionOf returns the function that declares an argument.
func FunctionOf(file *origin.File, formal *nixparse.Formal) Function {
	lambda, _ := formal.Parent().Parent().(*nixparse.Lambda)
	return Function{File: file, Lambda: lambda}
}

// Receiver returns the argument that gets an attribute of a set, and its file, if the set is passed to a function in view.
func (f *Finder) Receiver(file *origin.File, name *nixparse.Attr) (*origin.File, *nixparse.Formal, bool) {
	set, ok := name.Parent().Parent().(*nixparse.Set)
	if !ok {
		return nil, nil, false
	}
	callee, ok := f.Callee(file, set)
	if !ok {
		return nil, nil, false
	}
	formal := callee.Formal(name.Name)
	return callee.File, formal, formal != nil
}
