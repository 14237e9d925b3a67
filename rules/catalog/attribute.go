package catalog

import "strings"

// A Scope is an attribute set of nixpkgs in which names come and go.
type Scope uint8

// The scopes.
const (
	TopLevel     Scope = iota // pkgs
	CUDAPackages              // cudaPackages and its versioned siblings
	Python                    // a Python package set
	Toolkit                   // the attributes of the cudatoolkit package
	CuDNN                     // the attributes of the cudnn package
	Lib                       // lib
	Flags                     // cudaPackages.flags
	scopeCount
)

// A Status says what selecting a name does on a release.
type Status uint8

// The statuses. Throws and Missing differ in that `or`, `?` and a default
// argument step in only for a missing name.
const (
	Unknown Status = iota // the catalog has no row for the name
	Present
	Aliased // works silently, unless aliases are switched off
	Warns
	Throws
	Missing // not yet there, or no longer
)

// Evaluates reports whether the name gives a value, as far as the catalog knows.
func (s Status) Evaluates() bool { return s < Throws }

// An Attribute is the history of one name. A stage that it skipped or has not reached is zero.
type Attribute struct {
	Scope Scope
	Name  string
	// The first release of each stage.
	Since, Aliased, Warns, Throws, Gone Release
	// Successor is zero for a name that was removed without one.
	Successor Successor
	// Command is set if the package also supplies a shell command of its own name.
	Command bool
	// Advice says what to do, as a sentence without capital or full stop. It may be empty if there is a successor.
	Advice string
	Source Source
}

// A Successor is what takes the place of an old name.
type Successor struct {
	Scope Scope
	// Path is an attribute path within Scope, such as "backendStdenv.cc".
	Path string
	// Through is a function of lib to apply to that attribute, such as "versions.major". Mostly there is none.
	Through string
}

var attributeIndex = func() (index [scopeCount]map[string]*Attribute) {
	for _, rows := range attributeTables {
		for i := range rows {
			row := &rows[i]
			row.Since = max(row.Since, arrivals[to(row.Scope, row.Name)])
			if index[row.Scope] == nil {
				index[row.Scope] = make(map[string]*Attribute, len(rows))
			}
			index[row.Scope][row.Name] = row
		}
	}
	return index
}()

// Lookup returns the history of a name. Names with a version in them mostly have none:
// ask [ParseVersioned] first.
func Lookup(scope Scope, name string) (*Attribute, bool) {
	row, ok := attributeIndex[scope][name]
	return row, ok
}

// On returns the status of the name on a release.
func (a *Attribute) On(release Release) Status {
	reached := func(stage Release) bool { return stage != 0 && stage <= release }
	switch {
	case release < a.Since || reached(a.Gone):
		return Missing
	case reached(a.Throws):
		return Throws
	case reached(a.Warns):
		return Warns
	case reached(a.Aliased):
		return Aliased
	default:
		return Present
	}
}

// Outdated reports whether the name has been renamed or removed by that release.
func (a *Attribute) Outdated(release Release) bool {
	return a.Since <= release && a.On(release) != Present
}

// A Replacement is the end of a chain of renames.
type Replacement struct {
	Successor
	// Since is the first release that has the new name, zero if all do.
	Since Release
	// Verified is set if every link of the chain is, so that a fix may rest on it.
	Verified bool
}

// OnlyInCUDAScope reports whether a function that takes name as an argument must be
// called from a CUDA package set, since the top level has no such attribute and never had.
func OnlyInCUDAScope(name string) bool {
	if _, ok := Lookup(TopLevel, name); ok {
		return false
	}
	_, isAttribute := Lookup(CUDAPackages, name)
	component, isComponent := ComponentNamed(name)
	return isAttribute && !commonArguments[name] || isComponent && !component.Separate || strings.HasPrefix(name, "cuda_")
}
