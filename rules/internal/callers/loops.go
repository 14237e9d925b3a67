package callers

import (
	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// loop is a call that applies a function to each element of a list, or each attribute of a set.
type loop struct {
	function, collection nixparse.Expr
	// parameter says which of the function's parameters gets the element.
	parameter int
	overSet   bool
}

// loopOf returns the loop that a call is, if it is one.
func loopOf(call *nixparse.Apply) (loop, bool) {
	if len(call.Args) != 2 {
		return loop{}, false
	}
	first, second := call.Args[0], call.Args[1]
	switch origin.FunctionName(call) {
	case "map", "concatMap":
		return loop{function: first, collection: second}, true
	case "forEach":
		return loop{function: second, collection: first}, true
	case "imap0", "imap1":
		return loop{function: first, collection: second, parameter: 1}, true
	case "mapAttrs", "mapAttrsToList":
		return loop{function: first, collection: second, parameter: 1, overSet: true}, true
	}
	return loop{}, false
}

// intoLoop follows an element of a collection into the function that a loop applies to it. It reports whether it could.
func (s *flow) intoLoop(file *origin.File, call *nixparse.Apply, collection nixparse.Node, r route) bool {
	l, ok := loopOf(call)
	if !ok || l.collection != collection {
		return false
	}
	if !l.overSet {
		element, isList := r.after(stepElement)
		return isList && s.intoParameter(file, l.function, l.parameter, element)
	}
	key, value, isSet := r.afterAttribute()
	if isSet {
		s.keys = append(s.keys, key)
	}
	return isSet && s.intoParameter(file, l.function, l.parameter, value)
}

// loop returns the loop that gives its elements to the function, if that is where the call lost it from view.
func (c Call) loop() (loop, bool) {
	apply, ok := c.Node.(*nixparse.Apply)
	if !ok || c.Kind != Opaque {
		return loop{}, false
	}
	l, ok := loopOf(apply)
	return l, ok && c.stepsLeft == []string{stepApply, stepApply + stepApply}[l.parameter]
}

func (c Call) isLoop() bool {
	_, ok := c.loop()
	return ok
}
