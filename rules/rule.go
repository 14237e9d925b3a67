// Package rules finds legacy TensorFlow and CUDA patterns in Nix code and plans their fixes.
// Each rule is one file. Nothing here touches the file system.
package rules

import "tflint/rules/catalog"

// Rule is one kind of finding.
type Rule struct {
	Name string
	// Summary is one line for lists; Explanation says what is found, why, and what the fix does.
	Summary, Explanation string
	Example              Example
	// Class is the class of the rule's fixes.
	Class Class
	// OffByDefault rules run only when selected by name.
	OffByDefault bool

	check func(*pass)
	// checksEveryFile is set for a rule that is not only for the files that name something of CUDA or TensorFlow.
	checksEveryFile bool
	// runsLast is set for a rule that reads which comments have hidden the findings of the others.
	runsLast bool
	// reportsPins is set if a comment that suppresses the rule keeps a version pin as it is.
	reportsPins bool
}

// Example is a whole file that draws a finding on the Release, and that file once mended:
// by the rule's fix if it has one, else by a person.
type Example struct {
	Release       catalog.Release
	Before, After string
}

// Class says what a fix may do to a derivation.
type Class string

// The classes of fix.
const (
	NoFix      Class = ""
	Equivalent Class = "equivalent" // the same derivation wherever the old text evaluated
	Migration  Class = "migration"  // changes the derivation on purpose
)

// Severity says how much a finding matters on the target.
type Severity string

// The severities.
const (
	Warning Severity = "warning" // works, but is legacy
	Error   Severity = "error"   // breaks
)

// Target is the nixpkgs that the code is to work with.
type Target struct {
	Release catalog.Release
	// Assumed is set when nothing named the release, so that the user may be on an older one.
	Assumed bool
	// MovePins lets fixes move version pins that cannot be kept: to CUDA, or to the
	// release's default if CUDA is zero.
	MovePins bool
	CUDA     catalog.Version
	// Facts is what that nixpkgs holds, and is of the same Release. Nil stands for the built-in rows.
	Facts *catalog.Facts
	// Checkout, unless nil, is the nixpkgs that the code is a part of. Its facts take the place of Facts.
	Checkout Checkout
}

// A Checkout gives the facts that its own files show. They take time to read, and so are asked for only
// by a file that has to do with CUDA or TensorFlow.
type Checkout interface {
	Facts() *catalog.Facts
}
