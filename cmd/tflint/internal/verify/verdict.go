package verify

import "tflint/cmd/tflint/internal/report"

// Passed reports whether the run has proven that the changes are safe to write.
func (r Report) Passed() bool { return len(r.failures()) == 0 }

// failures gives each reason why the run fails, as a clause.
func (r Report) failures() []string {
	var reasons []string
	add := func(n int, before, noun, after string) {
		if n > 0 {
			reasons = append(reasons, before+report.Count(n, noun)+after)
		}
	}
	add(r.count(is(Broken)), "the fixes break ", "attribute", "")
	add(r.count(func(r Result) bool { return r.NewError }), "the fixes bring a new error to ", "attribute", " that failed before")
	if r.EquivalentOnly {
		add(r.count(is(Changed))-r.count(hashesItself), "the fixes should be equivalent, but they change ", "attribute", "")
	}
	add(r.count(func(r Result) bool { return r.NewCUDAPackage != "" }), "the fixes bring CUDA into a build without it, in ", "attribute", "")
	add(r.countPaths(Brought), "the fixes bring ", "dead path", "")
	if r.opts.Paths {
		add(r.countPaths(Left), "the fixes leave ", "dead path", " (--paths)")
		if !r.opts.Writes {
			add(r.countPaths(Mended), "until the fixes are written, the files give ", "dead path", " (--paths)")
		}
	}
	if len(r.unfulfilled) > 0 && r.count(is(Broken)) == 0 {
		reasons = append(reasons, "you named "+someOf(r.unfulfilled)+", which gives no derivation")
	}
	switch evaluates := r.count(func(r Result) bool { return r.DrvAfter != "" }) > 0; {
	case len(reasons) > 0 && !evaluates:
		// That nothing is proven goes without saying.
	case r.ChangedFiles > 0 && r.best == unread:
		reasons = append(reasons, "no attribute that evaluates reads a fixed file, so nothing is proven")
	case r.best == switchedOff && r.count(is(Failing)) > 0:
		// To read a file is not enough where the attribute that would use its migration may be one that fails.
		add(r.count(is(Failing)), "nothing is proven: no migration was evaluated, and there is no derivation for ", "attribute", "")
	case r.opts.Paths && !evaluates && !r.hasNoCUDA:
		reasons = append(reasons, "nothing evaluates, so no path was checked (--paths)")
	case r.opts.Strict:
		add(len(r.Unread)+len(r.SwitchedOff), "nothing is proven of ", "fixed file", " (--strict)")
	}
	return reasons
}

func is(outcome Outcome) func(Result) bool {
	return func(r Result) bool { return r.Outcome == outcome }
}

func hashesItself(r Result) bool { return r.SelfHash }

func (r Report) count(counts func(Result) bool) (n int) {
	for _, result := range r.Results {
		if counts(result) {
			n++
		}
	}
	return n
}

func (r Report) countPaths(status Status) int {
	paths := map[pathKey]bool{}
	for _, result := range r.Results {
		for _, p := range result.DeadPaths {
			if p.Status == status {
				paths[p.key()] = true
			}
		}
	}
	return len(paths)
}
