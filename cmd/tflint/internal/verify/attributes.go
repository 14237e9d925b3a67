package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/verify/jobs"
)

// attribute is one thing that gets a Result.
type attribute struct {
	jobs.Job
	before, after value
}

// is reports whether either side is of the kind.
func (a attribute) is(kind jobs.Kind) bool { return a.before.Kind == kind || a.after.Kind == kind }

// attributes pairs the answers of both sides. A target that is a set stands for its packages. What
// it learns of the targets themselves goes into summary.
func (v *verification) attributes(before, after side, summary *findings) (all []attribute, err error) {
	var empty error
	fulfilled := map[string]bool{}
	for i, t := range v.targets {
		a := attribute{t.Job, before.values[i], after.values[i]}
		found := packagesIn(a)
		isMissing := a.before.Missing != nil && a.after.Missing != nil
		switch {
		case len(found) > 0 || a.is(jobs.Inapplicable):
		case isMissing && t.origin == named && t.CUDASupport == nil:
			return nil, fmt.Errorf("there is no attribute %s: %s", a.Name, a.after.Error)
		case isMissing, t.origin == guessed && !a.is(jobs.Failed):
		case isWhole(t.Job) && outcomeOf(a) == Failing:
			empty = cmp.Or(empty, givesNothing(a.Name, v.errorOf(after, a.after)))
			if a.is(jobs.Failed) {
				found = []attribute{a}
			}
		default:
			found = []attribute{a}
		}
		all = append(all, found...)
		summary.triedCUDA = summary.triedCUDA || t.CUDASupport != nil && *t.CUDASupport && !a.is(jobs.Inapplicable)
		fulfilled[t.Name] = fulfilled[t.Name] || slices.ContainsFunc(found, func(a attribute) bool { return a.after.Kind == jobs.Package })
	}
	if !slices.ContainsFunc(all, func(a attribute) bool { return !isWhole(a.Job) || outcomeOf(a) != Failing }) {
		summary.empty = empty
	}
	for _, t := range v.targets {
		if t.origin == named && !fulfilled[t.Name] && !slices.Contains(summary.unfulfilled, t.Name) {
			summary.unfulfilled = append(summary.unfulfilled, t.Name)
		}
	}
	return distinct(all), nil
}

func givesNothing(entry, cause string) error {
	advice := ""
	if strings.Contains(cause, "without required argument") {
		advice = " (pass arguments with --arg, or have --pkgs call the file)"
	} else if cause == noPackage {
		advice = " (" + sayWhat + ")"
	}
	return fmt.Errorf("%s gives no package, before or after the fixes%s: %s", entry, advice, strings.ReplaceAll(cause, "\n", " "))
}

// packagesIn returns an attribute that is a package on one side at least, or else such members of it.
// A member that fails counts too, since nobody can tell.
func packagesIn(set attribute) []attribute {
	if set.is(jobs.Package) {
		return []attribute{set}
	}
	names := slices.Concat(set.before.Members, set.after.Members)
	slices.Sort(names)
	var packages []attribute
	for _, name := range slices.Compact(names) {
		a := attribute{memberOf(set.Job, name), set.before.member(name), set.after.member(name)}
		found := packagesIn(a)
		failsByItself := func(side value) bool { return side.members[name] != nil && side.members[name].Kind == jobs.Failed }
		if len(found) == 0 && (failsByItself(set.before) || failsByItself(set.after)) {
			found = []attribute{a}
		}
		packages = append(packages, found...)
	}
	return packages
}

// distinct drops an attribute that was reached twice, or to which turning CUDA off or on made no difference.
func distinct(all []attribute) []attribute {
	type key struct{ name, before, after string }
	summary := func(v value) string { return v.Drv + v.Output + v.Error }
	seen := map[key]bool{}
	return slices.DeleteFunc(all, func(a attribute) bool {
		plain := key{a.Name, summary(a.before), summary(a.after)}
		own := key{a.String(), plain.before, plain.after}
		isRepeat := seen[plain] || seen[own]
		seen[own] = true
		return isRepeat
	})
}
