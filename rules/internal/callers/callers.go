// Package callers finds the calls of a function, across the files of a project, and what they pass.
package callers

import (
	"fmt"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// Project gives access to the files around the one being checked.
type Project interface {
	// Open returns a file of the project, or nil.
	Open(path string) *origin.File
	// Referrers returns the files that may hold a path to this one, and those among them that cannot be parsed.
	Referrers(path string) (files []*origin.File, broken []string)
	// LinkedPaths returns the other paths by which symbolic links lead to a file or folder.
	LinkedPaths(path string) []string
	// Mentioning returns the files whose text holds a word.
	Mentioning(word string) []*origin.File
	// MentioningIf is Mentioning, and may leave out the files whose text fails a test.
	MentioningIf(word string, test func(text string) bool) []*origin.File
	// Edition changes whenever the answers of Open or Mentioning may.
	Edition() int
	// Nixpkgs is the root of the nixpkgs checkout that the project is, or "".
	Nixpkgs() string
	// Display spells a path for a message.
	Display(path string) string
}

// Kind says how a call gets its arguments.
type Kind uint8

// The kinds of call.
const (
	Direct   Kind = iota // import ./f.nix { … }: just what it passes
	Filled               // callPackage ./f.nix { … }: the rest come from a scope
	Override             // f.override { … }: the rest are those of an earlier call
	Module               // imports = [ ./f.nix ]: the module system passes them
	Assumed              // no caller is in view, so callPackage is assumed
	Opaque               // the function goes where it cannot be followed
)

// Call is one place where a function is applied, or is lost from view.
type Call struct {
	Kind Kind
	File *origin.File
	Node nixparse.Node
	// Args is the argument, if the call has one.
	Args nixparse.Expr
	// Shared is set if the same code may call other functions too, so that it must not be changed.
	Shared bool
	// Broken is the file that could not be parsed, if that is what makes the call Opaque.
	Broken string
	// IsGuess is set if the path that it calls could be any: `dir + "/${name}"`, for a dir that is not in view.
	// A fix must not break such a call, but it is no evidence of what the function gets.
	IsGuess bool
	// called is set for the calls that Calls returns.
	called *calledFunction
	// stepsLeft is the route from Node to a call, if the function is lost from view there.
	stepsLeft string
	// hasUnknownPath is set if the call is Opaque because it is not known which file it loads.
	hasUnknownPath bool
}

// calledFunction is a function, with what the search for its calls has learnt on the way.
type calledFunction struct {
	Function
	exits []exit
	// keys are the names that it, or its path, has in the sets that loops go over.
	keys []string
}

// Finder answers questions about one project, and remembers what it read of each file.
type Finder struct {
	Project
	paths map[string]*pathIndex
	// traced is thrown away when the project's Edition is no longer the one noted here.
	traced  traced
	edition int
	// tracingBase is set while the callers are asked for the start of a path.
	tracingBase bool
	// variablesLeft counts down from maxVariables during one call of Arguments.
	variablesLeft int
}

// traced holds what has been traced across files. It is worked out once, not for each function that asks.
type traced struct {
	calls   map[tracedNode][]Call
	bases   map[tracedNode][]pathText
	sources map[tracedNode][]source
	names   map[string]*nameUses
	// latestNames is the latest answer of namesOf: a file's path, and those through links.
	latestNames []string
	// overrides holds the overrides by an attribute that they pass.
	overrides map[string]*overrideList
	// indirect holds in the same way those whose set is not a plain literal. It is nil until it is needed.
	indirect map[string][]*override
	// loads is nil until it is needed. The two maps are made from it.
	loads       []load
	loadedCalls map[string]map[string][]loadedCall
	loadLists   map[loadQuery]*loadList
}

// tracedNode is the key of an answer about a node. While the start of a path is being traced, further
// such starts count as unknown, so those answers are less exact and are stored apart.
type tracedNode struct {
	node        nixparse.Node
	tracingBase bool
}

// NewFinder returns a Finder for one goroutine.
func NewFinder(project Project) *Finder {
	return &Finder{Project: project, paths: map[string]*pathIndex{}}
}

func (f *Finder) forgetOldEdition() {
	if edition := f.Edition(); edition != f.edition || f.traced.calls == nil {
		f.edition = edition
		f.traced = traced{
			calls: map[tracedNode][]Call{}, bases: map[tracedNode][]pathText{}, sources: map[tracedNode][]source{},
			names: map[string]*nameUses{}, overrides: map[string]*overrideList{},
			loadedCalls: map[string]map[string][]loadedCall{}, loadLists: map[loadQuery]*loadList{},
		}
	}
}

// Where names a place for a message.
func (f *Finder) Where(file *origin.File, n nixparse.Node) string {
	return fmt.Sprintf("%s:%d", f.Display(file.Path), file.Position(n.Span().Start).Line)
}

// NotUnderstood is the reason to give for a call that cannot be followed or changed.
func (f *Finder) NotUnderstood(call Call) error {
	switch {
	case call.Broken != "":
		return fmt.Errorf("%s may call it, but cannot be parsed", f.Display(call.Broken))
	case call.hasUnknownPath:
		return fmt.Errorf("the call at %s passes this argument to a file whose path cannot be worked out, and which may be this one", f.Where(call.File, call.Node))
	case call.Shared && call.Kind != Opaque:
		return fmt.Errorf("the call at %s may serve other functions too, so its arguments cannot be changed", f.Where(call.File, call.Node))
	}
	return fmt.Errorf("its use at %s cannot be understood as a call with arguments in view", f.Where(call.File, call.Node))
}

// Calls returns the calls of a function, overrides apart. It never returns none for a function
// that leaves its file.
func (f *Finder) Calls(file *origin.File, function *nixparse.Lambda) []Call {
	search := flow{finder: f}
	search.follow(file, function, route{steps: stepApply})
	called := &calledFunction{Function{file, function}, search.exits, search.keys}
	for i := range search.calls {
		search.calls[i].called = called
	}
	return search.calls
}

// LocalCalls returns the calls of a function within its own file. It reads no other, so a
// function that leaves the file has an Opaque call.
func (f *Finder) LocalCalls(file *origin.File, function *nixparse.Lambda) []Call {
	search := flow{finder: f, local: true}
	search.follow(file, function, route{steps: stepApply})
	return search.calls
}
