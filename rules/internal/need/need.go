// Package need gives a rule what its fix needs: a name such as lib at some place, or an argument
// gone. The answer comes with the edits that make it true, in the file and in its callers, or it is
// the reason why there is none. Errors are written for the user.
package need

import (
	"errors"
	"fmt"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// OldestAssumed is the oldest release that a user who named none is likely to be on.
const OldestAssumed = catalog.IncludeLayoutBegins

// Planner plans for one rule on one file.
type Planner struct {
	*callers.Finder
	Resolver *resolve.Resolver
	// Code describes the file that the rule runs on.
	Code  *derivation.Analysis
	Facts *catalog.Facts
	// Assumed is set when nothing named the release, so that new code must suit OldestAssumed too.
	Assumed bool
	// MovePins allows pins that cannot be kept to move to CUDA, or to the default if that is zero.
	MovePins bool
	CUDA     catalog.Version
	// Locked says why the code at a place must not be changed, or is "".
	Locked func(*origin.File, nixparse.Node) string
	// Suppressed reports whether a comment keeps the rule away from a node of its own file.
	Suppressed func(nixparse.Node) bool

	// plans lets all the findings of a file share one answer.
	plans    map[question]answer
	recalled map[question]bool
	names    map[newName]string
	series   map[string]series
	dropped  map[nixparse.Node]bool
	// pinnedCUDA holds the CUDA versions that each derivation pins.
	pinnedCUDA map[*derivation.Derivation][]catalog.Version
}

// WillDrop says that a fix takes a variable out, so that a new binding of its name cannot capture it.
func (p *Planner) WillDrop(ref nixparse.Node) {
	if p.dropped == nil {
		p.dropped = map[nixparse.Node]bool{}
	}
	p.dropped[ref] = true
}

// Place is where something is needed.
type Place struct {
	File *origin.File
	At   nixparse.Node
	// Near is a value of the same nixpkgs, whose way into the file can be taken again.
	Near origin.Value
	// Outside, if set, is the let or function that defines the needed name at this very place.
	Outside nixparse.Node
}

// PlaceAt is a place in the planner's own file.
func (p *Planner) PlaceAt(at nixparse.Node, near origin.Value) Place {
	return Place{File: p.Code.File, At: at, Near: near}
}

// Lib returns code for lib at a place of the planner's file, and adds the argument if need be.
// near is any value that comes from the same nixpkgs, such as the package that the fix is about.
func (p *Planner) Lib(fix *rewrite.Fix, at nixparse.Node, near origin.Value) (string, error) {
	return p.Name(fix, p.PlaceAt(at, near), "lib")
}

func (p *Planner) edit(fix *rewrite.Fix) rewrite.Editor { return fix.In(p.Code.File.File) }

type question struct {
	about nixparse.Node
	what  string
}

type answer struct {
	fix *rewrite.Fix
	err error
}

// once plans something for all who ask, and makes it a part of fix.
func (p *Planner) once(fix *rewrite.Fix, q question, plan func(*rewrite.Fix) error) error {
	known, ok := p.plans[q]
	if !ok {
		known.fix = new(rewrite.Fix)
		known.err = plan(known.fix)
		if p.plans == nil {
			p.plans = map[question]answer{}
		}
		p.plans[q] = known
	}
	if known.err == nil {
		fix.Require(known.fix)
	}
	return known.err
}

// recall works out a fact about the file's syntax once, since every finding would ask again.
func (p *Planner) recall(q question, workOut func() bool) bool {
	fact, known := p.recalled[q]
	if !known {
		if fact = workOut(); p.recalled == nil {
			p.recalled = map[question]bool{}
		}
		p.recalled[q] = fact
	}
	return fact
}

// request is one walk through callers. It knows which arguments it has set out to add, so that
// functions that call each other, or hand their arguments on, are changed once.
type request struct {
	*Planner
	adding []addition
	added  map[addition]bool
	// failed spares a second walk where the first led nowhere, which would double the work at each level.
	failed map[attempt]error
}

type attempt struct {
	addition
	argument *scope.Binding
	root     origin.Ref
}

func (r *request) setOutToAdd(lambda *nixparse.Lambda, name string) {
	if r.added == nil {
		r.added, r.failed = map[addition]bool{}, map[attempt]error{}
	}
	r.adding, r.added[addition{lambda, name}] = append(r.adding, addition{lambda, name}), true
}

// abandonFrom gives up all but the first count additions.
func (r *request) abandonFrom(count int) {
	for _, abandoned := range r.adding[count:] {
		delete(r.added, abandoned)
	}
	r.adding = r.adding[:count]
}

type addition struct {
	lambda *nixparse.Lambda
	name   string
}

// try makes a plan a part of fix only if it succeeds.
func (r *request) try(fix *rewrite.Fix, plan func(*rewrite.Fix) error) error {
	trial, before := new(rewrite.Fix), len(r.adding)
	err := plan(trial)
	if err != nil {
		r.abandonFrom(before)
		return err
	}
	fix.Require(trial)
	return nil
}

// editable returns the reason, if any, why a caller must stay as it is.
func (p *Planner) editable(file *origin.File, at nixparse.Node) error {
	if reason := p.Locked(file, at); reason != "" {
		return fmt.Errorf("the call at %s would have to change too, but %s", p.Where(file, at), reason)
	}
	return nil
}

type pinError string

func (e pinError) Error() string { return string(e) }

// IsPin reports whether a refusal is about a version pin.
func IsPin(err error) bool {
	_, ok := errors.AsType[pinError](err)
	return ok
}
