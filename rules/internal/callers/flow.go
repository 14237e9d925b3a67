package callers

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/internal/origin"
)

// A function is followed forwards, from where it is written to wherever its value goes. On the
// way it gets wrapped, in a file, another function, a set or a list, and unwrapped again. A route
// is the steps that lead from the value in hand back to a call of the function, and the call is
// found when the last one, always stepApply, is taken. For a file `{ f = x: …; }`, the route from
// its path is import, select f, apply.
type route struct {
	steps string
	// shared is set once the value has merged with others, as in an if or a function's argument.
	shared bool
	// weak is set for a path that is more likely data than code, such as ./. in its own folder. Until
	// something imports it, it is no obstacle to a fix if it goes out of view.
	weak bool
}

const (
	stepImport  = "i/"
	stepApply   = "a/"
	stepElement = "e/"
	// maxRoute bounds recursive wrapping.
	maxRoute = 200
	// maxRoutes bounds the routes through one node, which double with each turn of a cycle that wraps in two ways.
	maxRoutes = 128
	// maxSteps bounds a chain of aliases, so that no file can exhaust the stack.
	maxSteps = 120_000
)

func stepAttribute(name string) string { return "." + name + "/" }

// after takes a step, if the route starts with it.
func (r route) after(step string) (route, bool) {
	rest, ok := strings.CutPrefix(r.steps, step)
	r.steps = rest
	r.weak = r.weak && (!ok || step != stepImport)
	return r, ok
}

// before adds the step that undoes one more wrapping.
func (r route) before(step string) route {
	r.steps = step + r.steps
	return r
}

func (r route) merged() route {
	r.shared = true
	return r
}

// afterAttribute takes the first step if that selects an attribute, whatever its name.
func (r route) afterAttribute() (name string, rest route, ok bool) {
	step, steps, _ := strings.Cut(r.steps, "/")
	if name, ok = strings.CutPrefix(step, "."); ok {
		r.steps = steps
	}
	return name, r, ok
}

// exit is a file whose value holds the function, with the steps from that value to a call.
type exit struct{ path, steps string }

// flow is one forward search. With local set it stays within its file.
type flow struct {
	finder *Finder
	calls  []Call
	ends   []routeEnd
	exits  []exit
	// keys are the names of the attributes that loops have taken the value from.
	keys  []string
	seen  map[nixparse.Node][]route
	local bool
	depth int
}

// lose records that the function goes out of view at a node.
func (s *flow) lose(file *origin.File, n nixparse.Node, r route) {
	if !r.weak {
		s.calls = append(s.calls, Call{Kind: Opaque, File: file, Node: n, stepsLeft: r.steps})
	}
	if !r.weak || r.shared {
		s.ends = append(s.ends, routeEnd{file, n, r.steps})
	}
}

// follow looks at what the code around a node does with its value, from which the route leads to a call.
func (s *flow) follow(file *origin.File, n nixparse.Node, r route) {
	earlier := s.seen[n]
	if slices.Contains(earlier, r) {
		return
	}
	if len(earlier) >= maxRoutes {
		s.lose(file, n, r)
		return
	}
	if s.seen == nil {
		s.seen = map[nixparse.Node][]route{}
	}
	s.seen[n] = append(earlier, r)
	if len(r.steps) > maxRoute || s.depth > maxSteps {
		s.lose(file, n, r)
		return
	}
	s.depth++
	defer func() { s.depth-- }()
	switch parent := n.Parent().(type) {
	case nil:
		s.leave(file, r)
	case *nixparse.Paren, *nixparse.Let:
		s.follow(file, parent, r)
	case *nixparse.Assert:
		if parent.Body == n {
			s.follow(file, parent, r)
		}
	case *nixparse.If:
		if parent.Cond != n {
			s.follow(file, parent, r.merged())
		}
	case *nixparse.With:
		s.throughWith(file, parent, n, r)
	case *nixparse.Lambda:
		s.follow(file, parent, r.before(stepApply))
	case *nixparse.Formal:
		s.followUses(file, file.Scopes.Declared(parent.Parent().Parent(), parent.Name), r.merged())
	case *nixparse.List:
		s.follow(file, parent, r.merged().before(stepElement))
	case *nixparse.Assign:
		s.bind(file, parent, parent.Path, r)
	case *nixparse.Inherit:
		s.inherit(file, parent, n, r)
	case *nixparse.Select:
		s.throughSelect(file, parent, n, r)
	case *nixparse.Apply:
		s.throughApply(file, parent, n, r)
	case *nixparse.Operation:
		s.throughOperation(file, parent, r)
	}
}

// leave follows a file's value to the files that name it.
func (s *flow) leave(file *origin.File, r route) {
	if r.weak || s.local {
		s.lose(file, file.Root, r)
		return
	}
	s.exits = append(s.exits, exit{file.Path, r.steps})
	referrers, broken := s.finder.Referrers(file.Path)
	for _, path := range broken {
		s.calls = append(s.calls, Call{Kind: Opaque, Broken: path})
	}
	// A path whose start is unknown may lead elsewhere, so it does not rule out callers that are not in view.
	isCalled := len(broken) > 0
	for _, referrer := range referrers {
		for _, ref := range s.finder.pathsTo(referrer, file.Path) {
			calls, ends := len(s.calls), len(s.ends)
			s.enter(referrer, ref, r)
			isCalled = isCalled || len(s.calls) > calls && !ref.floats
			if ref.isVague {
				s.ends = s.ends[:ends]
				for i := calls; i < len(s.calls); i++ {
					s.calls[i].IsGuess = true
				}
			}
		}
	}
	switch {
	case isCalled:
	case strings.ReplaceAll(r.steps, stepApply, "") == "":
		s.calls = append(s.calls, Call{Kind: Assumed, File: file, Node: file.Root})
	default:
		// It is exported as a part of something, to users of whom nothing is known.
		s.lose(file, file.Root, r)
	}
}

// enter goes on in a file that names the one in hand, from the expression that holds the path.
func (s *flow) enter(file *origin.File, ref pathRef, r route) {
	next := route{steps: stepImport + r.steps, shared: r.shared || ref.shared, weak: ref.weak}
	switch {
	case ref.byDirectory && r.steps == stepApply:
		s.calls = append(s.calls, Call{Kind: Filled, File: file, Node: ref.node, Shared: true})
	case ref.byDirectory:
		s.lose(file, ref.node, r)
	case ref.listed:
		s.follow(file, ref.node, next.before(stepElement))
	default:
		s.follow(file, ref.node, next)
	}
}

func (s *flow) followUses(file *origin.File, binding *scope.Binding, r route) {
	if binding != nil {
		for _, use := range file.Scopes.Uses(binding) {
			s.follow(file, use, r)
		}
	}
}

func (s *flow) throughWith(file *origin.File, with *nixparse.With, n nixparse.Node, r route) {
	if with.Body == n {
		s.follow(file, with, r)
		return
	}
	name, r, isAttribute := r.afterAttribute()
	if !isAttribute {
		return
	}
	for _, ref := range file.Scopes.Named(name) {
		if with.Body.Span().Contains(ref.Span()) && file.Scopes.Resolve(ref).With != nil {
			s.follow(file, ref, r)
		}
	}
}

// bind follows a value that a binding gives to an attribute path.
func (s *flow) bind(file *origin.File, binding nixparse.Binding, path []*nixparse.Attr, r route) {
	last := path[len(path)-1].Name
	if strings.HasPrefix(r.steps, stepElement+stepImport) && (last == "imports" || last == "modules") {
		s.calls = append(s.calls, Call{Kind: Module, File: file, Node: binding})
		s.ends = append(s.ends, routeEnd{file, binding, r.steps})
		return
	}
	for i, name := range slices.Backward(path) {
		if name.Dynamic {
			s.lose(file, binding, r)
			return
		}
		if i > 0 {
			r = r.before(stepAttribute(name.Name))
		}
	}
	s.followUses(file, file.Scopes.Declared(binding.Parent(), path[0].Name), r)
	set, isSet := binding.Parent().(*nixparse.Set)
	switch {
	case !isSet, last == "src" && strings.HasPrefix(r.steps, stepImport):
		// A let hands nothing on but by its variables, and a path that is a src is copied, not imported.
	case !set.OldLet:
		s.follow(file, set, r.before(stepAttribute(path[0].Name)))
	case path[0].Name == "body":
		s.follow(file, set, r)
	}
}

func (s *flow) inherit(file *origin.File, inherit *nixparse.Inherit, n nixparse.Node, r route) {
	if name, ok := n.(*nixparse.Attr); ok {
		s.bind(file, inherit, []*nixparse.Attr{name}, r)
		return
	}
	for i, name := range inherit.Names {
		if rest, ok := r.after(stepAttribute(name.Name)); ok {
			s.bind(file, inherit, inherit.Names[i:i+1], rest)
		}
	}
}

func (s *flow) throughSelect(file *origin.File, selection *nixparse.Select, n nixparse.Node, r route) {
	if selection.Default == n {
		s.follow(file, selection, r.merged())
		return
	}
	for _, attr := range selection.Path {
		name, known := file.NameOf(attr)
		if _, rest, isSet := r.afterAttribute(); isSet && !known {
			r = rest.merged()
			continue
		}
		rest, ok := r.after(stepAttribute(name))
		if !ok {
			if name == "override" {
				s.lose(file, selection, r)
			}
			return
		}
		r = rest
	}
	s.follow(file, selection, r)
}

func (s *flow) throughOperation(file *origin.File, operation *nixparse.Operation, r route) {
	switch operation.Op {
	case nixparse.Update, nixparse.Concat:
		s.follow(file, operation, r)
	case nixparse.PipeInto, nixparse.PipeFrom:
		s.lose(file, operation, r)
	default:
	}
}
