package corpus_test

import (
	"flag"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var (
	variantCount = flag.Int("variants", 2, "how many variants of each case TestUnrelatedCodeChangesNothing tries")
	variantSeed  = flag.Uint64("seed", 1, "the seed of those variants")
)

// additionsPerVariant trades the cost of a run of tflint against additions that mask each other:
// one that has the fix declined hides a wrong fix that another would cause.
const additionsPerVariant = 5

// step is an addition with the seed of its choices, so that it can be made again alone.
type step struct {
	addition
	seed uint64
}

// baseline is what tflint makes of a case as it is written.
type baseline struct {
	testCase
	found  report
	result fixed
	// values remembers the fixed subject's value, which is empty where it has none.
	values map[world]string
}

// Code that does not reach a use must neither hide its finding nor change what its fix means.
// additions_test.go lists what is added.
func TestUnrelatedCodeChangesNothing(t *testing.T) {
	t.Parallel()
	eachCase(t, func(t *testing.T, c testCase) {
		dir := c.input.write(t)
		b := baseline{testCase: c, found: check(t, dir, c.words("flags")...), values: map[world]string{}}
		b.result = fixIn(t, dir, c.fixFlags()...)

		// A case's variants depend on its own name alone, so -run repeats them, and a new case changes no other.
		name := fnv.New64a()
		name.Write([]byte(c.path))
		r := rand.New(rand.NewPCG(*variantSeed, name.Sum64()))
		for range *variantCount {
			steps := b.draw(r)
			if faults := b.faults(t, steps); faults != "" {
				t.Fatalf("with -seed %d, %s", *variantSeed, b.simplest(t, steps, faults))
			}
		}
	})
}

// draw picks additions that the case has a place for.
func (b baseline) draw(r *rand.Rand) []step {
	var steps []step
	v := newVariant(b.input, b.found)
	for len(steps) < additionsPerVariant {
		if s := (step{oneOf(r, additions), r.Uint64()}); s.make(v) {
			steps = append(steps, s)
		}
	}
	return steps
}

func (s step) make(v *variant) bool { return s.apply(v, rand.New(rand.NewPCG(s.seed, 0))) }

// simplest returns the faults of one step alone, if there is such a step, or else those of all.
func (b baseline) simplest(t *testing.T, steps []step, all string) string {
	t.Helper()
	for _, s := range steps {
		if faults := b.faults(t, []step{s}); faults != "" {
			return faults
		}
	}
	return all
}

// faults describes what goes wrong in the variant that the steps make. It is empty if nothing does.
func (b baseline) faults(t *testing.T, steps []step) string {
	t.Helper()
	v := newVariant(b.input, b.found)
	var names, faults []string
	for _, s := range steps {
		if s.make(v) {
			names = append(names, s.name)
		}
	}
	dir := v.files.write(t)
	for _, lost := range vanished(v.marks(), check(t, dir, b.words("flags")...).marks(v.files)) {
		faults = append(faults, fmt.Sprintf("a finding vanishes: %v", lost))
	}
	result := fixIn(t, dir, b.fixFlags()...)
	faults = append(faults, b.changesOfMeaning(t, v, result)...)
	if faults == nil {
		return ""
	}
	return fmt.Sprintf("after adding %s:\n%s\nThe additions:\n%sThe fix:\n%s%s", strings.Join(names, ", and "),
		strings.Join(faults, "\n"), v.files.changedFrom(b.input), result.files.changedFrom(v.files), result.stderr)
}

// changesOfMeaning holds the variant's fixed subject to that of the plain case, unless the fix was declined.
// It looks on the legacy model too, since only there does a pin have a value that the target lacks.
func (b baseline) changesOfMeaning(t *testing.T, v *variant, result fixed) []string {
	t.Helper()
	ownFiles := func(files tree) tree {
		own := maps.Clone(files)
		maps.DeleteFunc(own, func(path, _ string) bool { return !slices.Contains(v.own, path) })
		return own
	}
	// The same text has the same value, and most variants end here.
	got := ownFiles(result.files)
	models := b.models(b.found.Nixpkgs)
	if v.uncallable || models == nil || maps.Equal(got, ownFiles(b.result.files)) || maps.Equal(got, ownFiles(v.files)) {
		return nil
	}
	var faults []string
	for _, w := range []world{{release: models[0], cuda: true}, {release: "legacy", cuda: true}, {release: "legacy"}} {
		want := b.fixedValue(t, w)
		if want == "" {
			continue
		}
		value, err := w.eval(t, result.dir, "digest "+b.subject())
		if value == want {
			continue
		}
		if result.pending {
			if before, _ := w.eval(t, v.files.write(t), "digest "+b.subject()); value == before {
				continue
			}
		}
		if err != nil {
			value = err.Error()
		}
		faults = append(faults, fmt.Sprintf("the fix changes meaning on %v:\ngot  %s\nwant %s", w, value, want))
	}
	return faults
}

func (b baseline) fixedValue(t *testing.T, w world) string {
	t.Helper()
	if _, known := b.values[w]; !known {
		// TestCases judges whether the plain case should have a value.
		b.values[w], _ = w.eval(t, b.result.dir, "digest "+b.subject())
	}
	return b.values[w]
}
