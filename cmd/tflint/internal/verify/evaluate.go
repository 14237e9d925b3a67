package verify

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tflint/cmd/tflint/internal/verify/jobs"
)

// side is what Nix made of the project, before or after the changes.
type side struct {
	// values answers verification.targets.
	values []value
	// asked holds every job that it took to get them, and packages those that gave one.
	asked, packages []jobs.Job
	answers         answers
	// read holds the files that Nix logged as evaluated, with links resolved. Lix logs none.
	read map[string]bool
	// flakeSource is the store path of the flake's files, and flakeLock its lock file, if we wrote that.
	flakeSource, flakeLock string
}

// answers holds the answers of jobs, by their keys.
type answers map[string]jobs.Answer

// value is an answer, with those of its members if it is a set.
type value struct {
	jobs.Answer
	members map[string]*value
}

// member returns a member, or explains why there is none.
func (v value) member(name string) value {
	switch {
	case v.members[name] != nil:
		return *v.members[name]
	case v.Kind == jobs.Failed:
		return v
	}
	return value{Answer: jobs.Lacking(name)}
}

// evaluateBoth evaluates the files before and after the changes. In between it traces the packages through the
// marked files, which the proof needs anyway. Marks change no value, so a package that comes out as it was is
// not evaluated a third time. One that hashes a marked file does not come out so.
func (v *verification) evaluateBoth(ctx context.Context) (before, after side, traced answers, err error) {
	before, err = v.evaluateWith(ctx, func(i int) string { return v.changes[i].Before }, side{})
	if err != nil || len(v.changes) == 0 {
		return before, before, nil, err
	}
	if traced, err = v.trace(ctx, before.packages); err != nil {
		return side{}, side{}, nil, err
	}
	known := side{asked: before.asked, answers: answers{}}
	for key, answer := range traced {
		if was := before.answers[key]; answer.Drv == was.Drv && answer.Output == was.Output {
			known.answers[key] = was
		}
	}
	after, err = v.evaluateWith(ctx, func(i int) string { return v.changes[i].After }, known)
	return before, after, traced, err
}

// write gives each changed file in the copy a text, by its index. It returns the flake's lock, if that follows them.
func (v *verification) write(text func(int) string) (lock string, err error) {
	paths := make([]string, len(v.changes))
	for i, change := range v.changes {
		paths[i] = change.Path
		if err := v.copy.Write(change.Path, text(i)); err != nil {
			return "", fmt.Errorf("changing the scratch copy: %w", err)
		}
	}
	if lock, err = v.copy.Relock(paths); err != nil {
		return "", fmt.Errorf("locking the scratch copy: %w", err)
	}
	return lock, nil
}

// evaluateWith gives each changed file a text and evaluates the copy. A file outside the copy can lead
// Nix back to the user's own files, and then both sides would look alike whatever the changes do.
// So the folders that Nix went through are taken into the copy, as long as that can help.
func (v *verification) evaluateWith(ctx context.Context, text func(int) string, known side) (side, error) {
	lock, err := v.write(text)
	if err != nil {
		return side{}, err
	}
	for {
		s, err := v.evaluate(ctx, known)
		s.flakeLock = lock
		stray := v.strayed(s)
		if err != nil || stray == "" {
			return s, err
		}
		grown, err := v.mirrorRead(s)
		if err != nil {
			return side{}, fmt.Errorf("copying the project: %w", err)
		}
		if !grown {
			return side{}, fmt.Errorf("cannot verify: Nix reaches %s by an absolute path, so it reads your file and not "+
				"the fixed copy; refer to the project by a relative path, or pass its path with --arg", v.display(stray))
		}
	}
}

// strayed returns a changed file that Nix read in the user's tree, or "".
func (v *verification) strayed(s side) string {
	for _, change := range v.changes {
		if s.read[change.Path] {
			return change.Path
		}
	}
	return ""
}

func (v *verification) mirrorRead(s side) (grown bool, err error) {
	for file := range s.read {
		if strings.HasPrefix(file, v.dir) || strings.HasPrefix(file, v.nix.Store().RealDir) {
			continue
		}
		added, err := v.copy.Mirror(filepath.Dir(file))
		if err != nil {
			return false, err
		}
		grown = grown || added
	}
	return grown, nil
}

// maxDepth bounds the sets within sets that are entered, since one may hold itself.
const maxDepth = 6

// evaluate instantiates the targets, and then level by level the members of those that are sets. It takes the
// answers of known as they are, and asks for its other jobs at once, since each level costs a start of Nix.
func (v *verification) evaluate(ctx context.Context, known side) (side, error) {
	session := jobs.NewSession(v.nix, v.entry, v.progress)
	s := side{values: make([]value, len(v.targets)), answers: answers{}, read: map[string]bool{}}
	maps.Copy(s.answers, known.answers)
	if err := v.ask(ctx, session, known.asked, s.answers); err != nil {
		return side{}, err
	}
	var level []jobs.Job
	var values []*value
	for i, t := range v.targets {
		level, values = append(level, t.Job), append(values, &s.values[i])
	}
	for len(level) > 0 {
		if err := v.ask(ctx, session, level, s.answers); err != nil {
			return side{}, err
		}
		s.asked = append(s.asked, level...)
		sets, parents := level, values
		level, values = nil, nil
		for i, job := range sets {
			*parents[i] = value{s.answers[job.Key()], map[string]*value{}}
			if parents[i].Kind == jobs.Package {
				s.packages = append(s.packages, job)
			} else if len(job.Members) == maxDepth {
				parents[i].Members = nil
			}
			for _, name := range parents[i].Members {
				parents[i].members[name] = &value{}
				level, values = append(level, memberOf(job, name)), append(values, parents[i].members[name])
			}
		}
	}
	s.flakeSource = session.FlakeSource()
	for file := range session.Read() {
		if resolved, err := filepath.EvalSymlinks(v.nix.Store().Locate(file)); err == nil {
			s.read[resolved] = true
		}
	}
	return s, nil
}

// ask has Nix answer those of some jobs that have no answer yet.
func (v *verification) ask(ctx context.Context, session jobs.Session, wanted []jobs.Job, into answers) error {
	open := slices.DeleteFunc(slices.Clone(wanted), func(job jobs.Job) bool { return into[job.Key()].Kind != "" })
	v.total = v.done + len(open)
	got, err := session.Evaluate(ctx, open)
	for i, answer := range got {
		into[open[i].Key()] = answer
	}
	return err
}

func (v *verification) progress() {
	v.done++
	if v.opts.Progress != nil && (v.done == v.total || time.Since(v.told) > 100*time.Millisecond) {
		v.told = time.Now()
		v.opts.Progress(v.done, v.total)
	}
}

// memberOf returns the job for a member of a set, named so that -A takes it.
func memberOf(set jobs.Job, name string) jobs.Job {
	member := set
	member.Members = slices.Concat(set.Members, []string{name})
	if name == "" || strings.Contains(name, ".") {
		name = `"` + name + `"`
	}
	if member.Name = name; !isWhole(set) || set.File > 0 {
		member.Name = set.Name + "." + name
	}
	return member
}

// isWhole reports whether a job is for an entry point itself.
func isWhole(job jobs.Job) bool { return job.Call == "" && len(job.Path)+len(job.Members) == 0 }
