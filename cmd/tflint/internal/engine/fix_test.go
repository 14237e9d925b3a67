package engine

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"tflint/rewrite"
)

// In calling, a.nix and its caller must change together, and c.nix has nothing to do with them.
var calling = tree{
	"a.nix":      "{ stdenv }: stdenv.lib",
	"caller.nix": "{ stdenv, pkgs }: [ pkgs.stdenv.lib (import ./a.nix { inherit stdenv; }) ]",
	"c.nix":      "{ stdenv }: stdenv.lib",
}

func changedFiles(plan Plan) []string {
	var names []string
	for _, change := range slices.Concat(plan.Units...) {
		names = append(names, strings.TrimPrefix(change.Path, root))
	}
	slices.Sort(names)
	return names
}

func TestPanicCostsOneFile(t *testing.T) {
	job := tree{"a.nix": "{ stdenv }: stdenv.lib", "b.nix": numbered(libPackage, 0)}.job()
	settings := job.Settings
	job.Settings = func(path string) Settings {
		if path == root+"a.nix" {
			panic("injected")
		}
		return settings(path)
	}
	wantOneFailure(t, job, "bug in tflint")
}

// The panic comes at each moment in turn at which a file's settings are asked for, in either phase.
func TestPanicLeavesNoHalfUnit(t *testing.T) {
	for _, victim := range []string{"a.nix", "caller.nix"} {
		for moment := int32(1); ; moment++ {
			job := calling.job()
			settings := job.Settings
			var calls atomic.Int32
			job.Workers, job.Settings = 1, func(path string) Settings {
				if path == root+victim && calls.Add(1) == moment {
					panic("injected")
				}
				return settings(path)
			}
			plan := mustFix(t, job)
			if calls.Load() < moment {
				if moment < 4 {
					t.Errorf("%s had only %d moments, too few for both phases", victim, moment-1)
				}
				break
			}
			if len(plan.Failures) != 1 || !errors.Is(plan.Failures[0].Err, errBug) {
				t.Fatalf("%s, moment %d: got the failures %v", victim, moment, plan.Failures)
			}
			after := calling.after(plan)
			if failed := strings.TrimPrefix(plan.Failures[0].Path, root); after[failed] != calling[failed] {
				t.Errorf("%s, moment %d: %s failed, and is changed", victim, moment, failed)
			}
			if takes, gets := strings.Contains(after["a.nix"], "lib }"), strings.Contains(after["caller.nix"], "lib; }"); takes != gets {
				t.Errorf("%s, moment %d: half a unit is changed:\n%s", victim, moment, after)
			}
			if after["c.nix"] == calling["c.nix"] {
				t.Errorf("%s, moment %d: c.nix is not fixed", victim, moment)
			}
		}
	}
}

func TestFailedCheckTakesBackTheUnit(t *testing.T) {
	job := calling.job()
	ws := newWorkspace(job)
	var drafts []*draft
	for _, path := range job.Files {
		drafts = append(drafts, newWorker(ws).fixAlone(path))
	}
	joint := newJointRounds(ws, drafts)
	joint.run(t.Context())
	if got := changedFiles(planOf(drafts)); len(got) != 3 {
		t.Fatalf("at first only %q change", got)
	}

	// No rule is known to plan a bad edit, so one is made here.
	var bad rewrite.Fix
	caller := joint.open(root + "caller.nix")
	bad.In(caller).Replace(caller.Root, "unbound", rewrite.Simple)
	var batch rewrite.Batch
	batch.Add(&bad)
	joint.apply(&batch)
	joint.takeBackFailed()
	joint.run(t.Context())

	plan := planOf(drafts)
	if got := changedFiles(plan); !slices.Equal(got, []string{"c.nix"}) {
		t.Errorf("%q change, want c.nix alone", got)
	}
	const reason = "the fix failed its check in caller.nix, so nothing is written: `unbound` would be unbound"
	if got := reasons(plan); !slices.Equal(got, []string{reason, reason}) {
		t.Errorf("got the reasons %q", got)
	}
}

func TestWorkersMakeNoDifference(t *testing.T) {
	files := tree{}
	for i, seed := range readSeeds(t).trees {
		// The race detector makes this ten times as slow, so its run is the short one.
		if testing.Short() && i%4 != 0 {
			continue
		}
		for name, text := range seed {
			files[numbered("case<i>/", i)+name] = text
		}
	}
	maps.Copy(files, shapes["files-imported"].tree(50))
	run := func(workers int) (Result, Plan) {
		job := files.job()
		job.Workers = workers
		return mustCheck(t, job), mustFix(t, job)
	}
	wantResult, wantPlan := run(1)
	if len(wantPlan.Units) < 50 {
		t.Fatalf("only %d units are planned", len(wantPlan.Units))
	}
	for _, workers := range []int{2, 7} {
		if result, plan := run(workers); !reflect.DeepEqual(result, wantResult) || !reflect.DeepEqual(plan, wantPlan) {
			t.Errorf("%d workers give another outcome than one", workers)
		}
	}
}

// This keeps the benchmark honest: a shape without findings would measure nothing.
func TestShapesHaveFindings(t *testing.T) {
	for name, s := range shapes {
		files := s.tree(3)
		if len(mustCheck(t, files.job()).Reports) == 0 {
			t.Errorf("%s has no findings", name)
		}
		if err := brokenPromise(t, files, targets[0]); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
