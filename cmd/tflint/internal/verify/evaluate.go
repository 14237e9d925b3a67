package verify

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/verify/jobs"
)

// side is what Nix made of the project, before or after the changes.
type side struct {
	// values answers verification.targets.
	values []value
	// read holds the files that Nix logged as evaluated, with links resolved. Lix logs none.
	read map[string]bool
	// flakeSource is the store path of the flake's files.
	flakeSource string
}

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

func (v *verification) evaluateBoth(ctx context.Context) (before, after side, err error) {
	if len(v.changes) == 0 {
		before, err = v.evaluate(ctx, 0)
		return before, before, err
	}
	if before, err = v.evaluateWith(ctx, 1, func(c engine.Change) string { return c.Before }); err != nil {
		return side{}, side{}, err
	}
	after, err = v.evaluateWith(ctx, 0, func(c engine.Change) string { return c.After })
	return before, after, err
}

// evaluateWith gives each changed file a text and evaluates the copy. A file outside the copy can lead
// Nix back to the user's own files, and then both sides would look alike whatever the changes do.
// So the folders that Nix went through are taken into the copy, as long as that can help.
func (v *verification) evaluateWith(ctx context.Context, sidesLeft int, text func(engine.Change) string) (side, error) {
	for _, change := range v.changes {
		if err := v.copy.Write(change.Path, text(change)); err != nil {
			return side{}, fmt.Errorf("changing the scratch copy: %w", err)
		}
	}
	for {
		s, err := v.evaluate(ctx, sidesLeft)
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

// evaluate instantiates the targets, and then level by level the members of those that are sets.
func (v *verification) evaluate(ctx context.Context, sidesLeft int) (side, error) {
	session := jobs.NewSession(v.nix, v.entry, v.progress)
	s := side{values: make([]value, len(v.targets)), read: map[string]bool{}}
	var level []jobs.Job
	var values []*value
	for i, t := range v.targets {
		level, values = append(level, t.Job), append(values, &s.values[i])
	}
	for start := v.done; len(level) > 0; {
		// Until the other side is listed, it is taken to be as long as this one.
		v.total = v.done + len(level) + sidesLeft*(v.done+len(level)-start)
		answers, err := session.Evaluate(ctx, level)
		if err != nil {
			return side{}, err
		}
		sets, parents := level, values
		level, values = nil, nil
		for i, answer := range answers {
			*parents[i] = value{answer, map[string]*value{}}
			if len(sets[i].Members) == maxDepth {
				parents[i].Members = nil
			}
			for _, name := range parents[i].Members {
				parents[i].members[name] = &value{}
				level, values = append(level, memberOf(sets[i], name)), append(values, parents[i].members[name])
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
