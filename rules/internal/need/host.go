package need

import (
	"cmp"
	"slices"
	"strconv"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/origin"
)

// Host is a place for new let bindings: in a let, beside one of its bindings, or around an expression.
type Host struct {
	// At sees what the new bindings will see.
	At nixparse.Node
	// Scope is the code that will see them.
	Scope nixparse.Expr

	anchor nixparse.Binding
	after  bool
}

// Before is the host in front of a let's binding.
func Before(binding nixparse.Binding) Host {
	let, _ := binding.Parent().(nixparse.Expr)
	return Host{At: binding, Scope: let, anchor: binding}
}

// Bind adds a binding at the host.
func (h Host) Bind(edit rewrite.Editor, name, code string) {
	switch {
	case h.anchor == nil:
		edit.BindAround(h.Scope, name, code)
	case h.after:
		edit.BindAfter(h.anchor, name, code)
	default:
		edit.BindBefore(h.anchor, name, code)
	}
}

// AtHost tries a plan at each host whose bindings a place would see, outermost first, and makes the
// first that succeeds a part of fix. If none does, the innermost gives the reason.
func (p *Planner) AtHost(fix *rewrite.Fix, at nixparse.Expr, plan func(*rewrite.Fix, Host) error) error {
	var err error
	for _, host := range hostsOf(at) {
		if err = (&request{Planner: p}).try(fix, func(fix *rewrite.Fix) error { return plan(fix, host) }); err == nil {
			break
		}
	}
	return err
}

// hostsOf returns the hosts whose bindings a place would see, outermost first.
func hostsOf(at nixparse.Expr) []Host {
	var hosts []Host
	var inner nixparse.Node
	for n := nixparse.Node(at); n != nil; inner, n = n, n.Parent() {
		e, isExpr := n.(nixparse.Expr)
		if let, ok := n.Parent().(*nixparse.Let); ok && len(let.Bindings) > 0 {
			if binding, ok := n.(nixparse.Binding); ok {
				hosts = append(hosts, Before(binding))
			} else {
				hosts = append(hosts, Host{At: n, Scope: let, anchor: let.Bindings[len(let.Bindings)-1], after: true})
			}
		} else if isExpr && (e == at || isBody(e) && (!leadsOn(e) || isHead(inner))) {
			hosts = append(hosts, Host{At: e, Scope: e})
		}
	}
	slices.Reverse(hosts)
	return hosts
}

func isBody(e nixparse.Expr) bool {
	switch parent := e.Parent().(type) {
	case *nixparse.Lambda:
		return true
	case *nixparse.With:
		return parent.Body == e
	case *nixparse.Assert:
		return parent.Body == e
	}
	return e.Parent() == nil
}

// isHead reports whether n is the subject of a with or the condition of an assertion.
func isHead(n nixparse.Node) bool {
	switch parent := n.Parent().(type) {
	case *nixparse.With:
		return parent.Subject == n
	case *nixparse.Assert:
		return parent.Cond == n
	}
	return false
}

// leadsOn reports whether an expression has a body of its own, which is the better host.
func leadsOn(e nixparse.Expr) bool {
	switch e.(type) {
	case *nixparse.Lambda, *nixparse.Let, *nixparse.With, *nixparse.Assert:
		return true
	}
	return false
}

type newName struct {
	base, meaning string
	scope         nixparse.Node
}

// series is how far the names made from one base have got.
type series struct {
	count int
	// end is where the scopes that hold the unnumbered name end.
	end int32
}

// NewName returns a name for a new binding that neither the file nor the pass's other fixes use
// within its scope. Those who give the same meaning for the same scope get the same name.
func (p *Planner) NewName(file *origin.File, base string, scope nixparse.Node, meaning string) string {
	key := newName{base, meaning, scope}
	if name, ok := p.names[key]; ok {
		return name
	}
	if p.names == nil {
		p.names, p.series = map[newName]string{}, map[string]series{}
	}
	used, name := p.series[base], base
	if scope.Span().Start < used.end || !file.IsFree(name) {
		for name == base || !file.IsFree(name) {
			used.count = cmp.Or(used.count, 1) + 1
			name = base + strconv.Itoa(used.count)
		}
	} else {
		used.end = scope.Span().End
	}
	p.names[key], p.series[base] = name, used
	return name
}

// Claim reports whether a fix may bind a free name in a scope, which only one meaning may do in a pass.
func (p *Planner) Claim(scope nixparse.Node, name, meaning string) bool {
	key := newName{base: name, scope: scope}
	if p.names == nil {
		p.names, p.series = map[newName]string{}, map[string]series{}
	}
	p.names[key] = cmp.Or(p.names[key], meaning)
	return p.names[key] == meaning
}

// Shared plans something once for all the findings that ask under the same node and word.
func (p *Planner) Shared(fix *rewrite.Fix, about nixparse.Node, what string, plan func(*rewrite.Fix) error) error {
	return p.once(fix, question{about, "shared " + what}, plan)
}
