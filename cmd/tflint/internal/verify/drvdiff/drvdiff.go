// Package drvdiff finds why two derivations differ.
//
// A change to one derivation changes the hashes of all that depend on it. So inputs are paired and
// compared first, and the hashes of each pair are noted as counterparts. What still differs once
// counterparts are taken as equal is a real difference.
package drvdiff

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/nix-community/go-nix/pkg/derivation"

	"tflint/cmd/tflint/internal/nix"
	"tflint/cmd/tflint/internal/verify/drv"
)

// Edit is the change to one file.
type Edit struct{ Before, After string }

// Cause is a derivation that differs in itself.
type Cause struct {
	// Name is its name after the change.
	Name      string     `json:"name"`
	Variables []Variable `json:"variables,omitempty"`
	// The inputs that only one side has, by name.
	InputsRemoved []string `json:"inputsRemoved,omitempty"`
	InputsAdded   []string `json:"inputsAdded,omitempty"`
	// SameOutputHash marks a fixed-output derivation that promises the same result as before.
	SameOutputHash bool `json:"sameOutputHash,omitempty"`
	// Before and After are its .drv paths. They are empty for a file or folder.
	Before, After string `json:"-"`
}

func (c *Cause) isEmpty() bool {
	return len(c.Variables)+len(c.InputsRemoved)+len(c.InputsAdded) == 0
}

// Variable is a value that differs, with store hashes folded away. A side that lacks it is nil.
type Variable struct {
	Name   string  `json:"name"`
	Before *string `json:"before"`
	After  *string `json:"after"`
}

// Differ compares the derivations of one store. It remembers what it has compared.
type Differ struct {
	store nix.Store
	// storePath matches a store path, up to its name, with the hash as a group.
	storePath *regexp.Regexp
	spell     func(string) string
	edits     []Edit
	editSet   map[Edit]bool
	digests   map[pair]bool // filled when first needed

	compared map[pair][]*Cause
	// counterparts holds pairs of hashes whose difference is accounted for.
	counterparts map[pair]bool
	// outputs caches the outputs of derivations, which are read for each dependent.
	outputs map[string]drv.Outputs
}

type pair struct{ before, after string }

// New returns a Differ for a store. The edits are all that sets the two sides' files apart.
// Values pass through spell before they are handed out.
func New(store nix.Store, edits []Edit, spell func(string) string) *Differ {
	d := &Differ{
		store: store, edits: edits, spell: spell,
		storePath:    regexp.MustCompile(regexp.QuoteMeta(store.Dir) + `/([0-9a-df-np-sv-z]{32})-`),
		editSet:      make(map[Edit]bool, len(edits)),
		compared:     map[pair][]*Cause{},
		counterparts: map[pair]bool{},
		outputs:      map[string]drv.Outputs{},
	}
	for _, edit := range edits {
		d.editSet[edit] = true
	}
	return d
}

// Compare returns the derivations, at or below two .drv paths, that really differ: each once,
// dependents first. If paths that differ give none, something only hashes an edited file.
func (d *Differ) Compare(before, after string) ([]*Cause, error) {
	paths := pair{before, after}
	if causes, ok := d.compared[paths]; ok || before == after {
		return causes, nil
	}
	old, err := d.read(before)
	if err != nil {
		return nil, err
	}
	fresh, err := d.read(after)
	if err != nil {
		return nil, err
	}
	cause := &Cause{Name: fresh.Name(), Before: before, After: after}
	below, err := d.compareInputs(old, fresh, cause)
	if err != nil {
		return nil, err
	}
	d.counterparts[pair{drv.HashOf(before), drv.HashOf(after)}] = true
	for name, output := range old.Outputs {
		if other, ok := fresh.Outputs[name]; ok {
			d.pairOutput(paths, name)
			cause.SameOutputHash = drv.FixedHash(output) != "" && output.Hash == other.Hash
		}
	}
	cause.Variables = d.compareVariables(old, fresh)
	// Other outputs of an input nearly always show in a variable, but a string's context alone can ask for one.
	if was, is := outputsUsed(old), outputsUsed(fresh); cause.isEmpty() && was != is {
		cause.Variables = []Variable{{Name: "(outputs used)", Before: &was, After: &is}}
	}
	if !cause.isEmpty() {
		below = slices.Insert(below, 0, cause)
	}
	d.compared[paths] = below
	return below, nil
}

func (d *Differ) read(drvPath string) (*derivation.Derivation, error) {
	read, err := drv.Read(d.store, drvPath)
	if err == nil {
		d.outputs[drvPath] = read.Outputs
	}
	return read, err
}

// pairOutput notes as counterparts what stands for one output of two derivations that have been read.
func (d *Differ) pairOutput(drvs pair, output string) {
	hashIn := func(drvPath string) string { return drv.HashOf(drv.Spelling(drvPath, d.outputs[drvPath], output)) }
	d.counterparts[pair{hashIn(drvs.before), hashIn(drvs.after)}] = true
}

// keysOfBoth returns the keys of either map, sorted.
func keysOfBoth[K cmp.Ordered, V any](a, b map[K]V) []K {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
