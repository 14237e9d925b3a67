package callers

import (
	"path"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// The search for callers starts from the paths that name a file. It misses a call whose path a
// helper makes or a data file holds, as in `callPackage (fromRoot "a.nix") { inherit cudnn; }`.
// Such a call breaks if the function stops taking cudnn. So the calls that pass an argument at
// stake are also searched from the other end: could their path be that of the function's file?

// load is an import or a callPackage of something other than a plain path.
type load struct {
	file *origin.File
	path nixparse.Expr
}

// loadedCall is a call of what a load gives.
type loadedCall struct {
	Call
	path nixparse.Expr
}

// loadQuery asks for the calls that pass a name to the function that some steps lead to from a file's value.
type loadQuery struct {
	steps string
	name  string
}

// loadList holds the answer to a loadQuery, by what is known of each path.
type loadList struct {
	byPath    map[string][]Call
	byPattern []patternCall
}

type patternCall struct {
	Call
	pattern pathText
}

// addUnknownLoad adds a call that passes a name and may be of the function, if the search for
// callers has missed one. One is enough to show that not all calls are in view.
func (s *overrideSearch) addUnknownLoad(fn *calledFunction, name string) {
	for _, exit := range fn.exits {
		list := s.finder.loadsPassing(loadQuery{exit.steps, name})
		for _, target := range s.finder.namesOf(exit.path) {
			if call, ok := list.find(target, func(call Call) bool { return !s.found[call.Node] && fn.accepts(call) }); ok {
				call.Kind, call.IsGuess, call.hasUnknownPath = Opaque, true, true
				s.add(call)
				return
			}
		}
	}
}

// find returns the first call whose path may be that of a file, and that passes a test.
func (l *loadList) find(file string, test func(Call) bool) (Call, bool) {
	names := []string{file}
	if path.Base(file) == "default.nix" {
		names = append(names, path.Dir(file))
	}
	for _, name := range names {
		if at := slices.IndexFunc(l.byPath[name], test); at >= 0 {
			return l.byPath[name][at], true
		}
		for _, call := range l.byPattern {
			if call.pattern.mayBe(name) && test(call.Call) {
				return call.Call, true
			}
		}
	}
	return Call{}, false
}

// accepts reports whether Nix might let the function take a call's argument. A call that would fail is of some other function.
func (fn Function) accepts(call Call) bool {
	set, isLiteral := call.File.Expand(call.Args).(*nixparse.Set)
	if !isLiteral || fn.Lambda.Formals == nil {
		return true
	}
	for _, binding := range set.Bindings {
		for _, name := range binding.Declares() {
			if name.Dynamic {
				return true
			}
			if !fn.IsOpen() && fn.Formal(name.Name) == nil {
				return false
			}
		}
	}
	return call.Kind == Filled || !slices.ContainsFunc(fn.Lambda.Formals.Items, func(formal *nixparse.Formal) bool {
		return formal.Default == nil && call.File.Member(set, formal.Name) == nil
	})
}

func (f *Finder) loadsPassing(query loadQuery) *loadList {
	f.forgetOldEdition()
	if list := f.traced.loadLists[query]; list != nil {
		return list
	}
	list := &loadList{byPath: map[string][]Call{}}
	for _, call := range f.loadedCalls(query) {
		for _, text := range f.basesOf(call.File, call.path) {
			if text.computed || text.floating {
				list.byPattern = append(list.byPattern, patternCall{call.Call, text})
			} else {
				list.byPath[text.prefix] = append(list.byPath[text.prefix], call.Call)
			}
		}
	}
	if query.steps == stepApply {
		list.byPattern = append(list.byPattern, f.callsByFileName(query.name)...)
	}
	f.traced.loadLists[query] = list
	return list
}

// loadedCalls returns the calls of loads that a query asks for.
func (f *Finder) loadedCalls(query loadQuery) []loadedCall {
	loads := f.loads()
	if f.traced.loadedCalls[query.steps] == nil {
		f.traced.loadedCalls[query.steps] = f.callsOfLoads(loads, query.steps)
	}
	// A callPackage under a name of the project's own is found only in the files that hold the argument's name.
	var further []load
	for _, file := range f.MentioningIf(query.name, mayHaveOwnLoader) {
		further = appendLoads(further, file)
	}
	return slices.Concat(f.traced.loadedCalls[query.steps][query.name], f.callsOfLoads(further, query.steps)[query.name])
}

// callsOfLoads returns the calls that some steps lead to from what is loaded, by the attributes that they pass.
func (f *Finder) callsOfLoads(loads []load, steps string) map[string][]loadedCall {
	calls := map[string][]loadedCall{}
	for _, l := range loads {
		for _, call := range f.callsOfLoad(l, steps) {
			for name := range f.namesPassed(call) {
				calls[name] = append(calls[name], loadedCall{call, l.path})
			}
		}
	}
	return calls
}

// callsOfLoad returns those calls within the load's file that have an argument.
func (f *Finder) callsOfLoad(l load, steps string) []Call {
	search := flow{finder: f, local: true}
	search.follow(l.file, l.path, route{steps: stepImport + steps})
	first := len(search.calls)
	for _, call := range search.calls[:first] {
		if call.Kind == Filled && call.Args == nil {
			// `callPackage path` is put aside, and gets its set later.
			search.follow(l.file, call.Node, route{steps: stepApply})
		}
	}
	for i := first; i < len(search.calls); i++ {
		search.calls[i].Kind = Filled
	}
	return slices.DeleteFunc(search.calls, func(call Call) bool { return call.Args == nil })
}

// loads returns the loads of every file that holds one of the loaders.
func (f *Finder) loads() []load {
	if f.traced.loads != nil {
		return f.traced.loads
	}
	loads, seen := []load{}, map[*origin.File]bool{}
	for _, word := range loaders {
		for _, file := range f.MentioningIf(word, func(text string) bool { return mayLoadUnknownPath(text, word) }) {
			// nixpkgs' lib loads for whoever calls it, and its functions are known by name where they are called.
			isLibrary := f.Nixpkgs() != "" && strings.HasPrefix(file.Path, f.Nixpkgs()+"/lib/")
			if !seen[file] && !isLibrary {
				seen[file], loads = true, appendLoads(loads, file)
			}
		}
	}
	f.traced.loads = loads
	return loads
}

func appendLoads(loads []load, file *origin.File) []load {
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		call, ok := n.(*nixparse.Apply)
		if !ok {
			return true
		}
		at := FillsAt(file, call)
		if origin.FunctionName(call) == "import" {
			at = 0
		}
		if at >= 0 && at < len(call.Args) && !isInView(call.Args[at]) {
			loads = append(loads, load{file, call.Args[at]})
		}
		return true
	})
	return loads
}

// isInView reports whether what is loaded is a function, or a path with no computed part.
func isInView(e nixparse.Expr) bool {
	switch e := nixparse.Unparen(e).(type) {
	case *nixparse.Path:
		return len(e.Parts) == 1
	case *nixparse.Lambda:
		return true
	}
	return false
}

// callsByFileName returns each `helper "pkgs/a.nix" { name = …; }` whose helper is out of view. It
// may do the loading itself, of a path that ends with the string.
func (f *Finder) callsByFileName(name string) []patternCall {
	var found []patternCall
	for _, file := range f.Mentioning(name) {
		for _, attr := range file.AttrsNamed(name) {
			set, ok := attr.Parent().Parent().(*nixparse.Set)
			if !ok || file.Member(set, name) != attr {
				continue
			}
			call, ok := origin.Around(set).Parent().(*nixparse.Apply)
			if !ok || origin.IsMaker(origin.FunctionName(call)) || origin.FunctionName(call) == "import" {
				continue
			}
			at := slices.Index(call.Args, origin.Around(set))
			if _, isKnown := f.Callee(file, set); at < 1 || isKnown {
				continue
			}
			if before := file.Of(call.Args[at-1]); before.IsText && before.Text != "" {
				ending := path.Clean("/" + before.Text)
				for _, ending := range []string{ending, ending + ".nix", ending + "/package.nix"} {
					found = append(found, patternCall{Call{Kind: Filled, File: file, Node: call, Args: set}, pathText{prefix: ending, floating: true}})
				}
			}
		}
	}
	return found
}
