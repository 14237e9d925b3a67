package verify

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/verify/jobs"
)

// side is what Nix made of the project, before or after the changes.
type side struct {
	// targets answers verification.targets, and members the members of those that are sets.
	targets []jobs.Answer
	members []map[string]jobs.Answer
	// read holds the files that Nix evaluated, with links resolved.
	read map[string]bool
	// flakeSource is the store path of the flake's files.
	flakeSource string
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

// evaluate instantiates the targets, and then the members of those that are sets.
func (v *verification) evaluate(ctx context.Context, sidesLeft int) (side, error) {
	v.total = max(v.total, v.done+(1+sidesLeft)*len(v.targets))
	session := jobs.NewSession(v.nix, v.entry, v.progress)
	targets, err := session.Evaluate(ctx, v.targets)
	if err != nil {
		return side{}, err
	}
	var all []jobs.Job
	for i, target := range targets {
		for _, name := range target.Members {
			job := v.targets[i]
			job.Name, job.Member = memberName(job, name), &name
			all = append(all, job)
		}
	}
	// Until the other side is listed, it is taken to be as long as this one.
	v.total = v.done + len(all) + sidesLeft*(len(v.targets)+len(all))
	answers, err := session.Evaluate(ctx, all)
	if err != nil {
		return side{}, err
	}

	s := side{targets: targets, read: map[string]bool{}, flakeSource: session.FlakeSource()}
	for _, target := range targets {
		members := make(map[string]jobs.Answer, len(target.Members))
		for _, name := range target.Members {
			members[name], answers = answers[0], answers[1:]
		}
		s.members = append(s.members, members)
	}
	for file := range session.Read() {
		if resolved, err := filepath.EvalSymlinks(v.nix.Store().Locate(file)); err == nil {
			s.read[resolved] = true
		}
	}
	return s, nil
}

// unread lists the changed files that Nix evaluated on neither side. A flake's files, and those of an
// imported `fetchGit ./.`, are evaluated in the store, and known there by their text.
func (v *verification) unread(before, after side) []string {
	pathsOf := map[string][]string{} // by the text after the change
	sizes := map[int64]bool{}
	for _, change := range v.changes {
		if path := v.copy.Path(change.Path); !before.read[path] && !after.read[path] {
			text := v.copy.Relocate(change.After)
			pathsOf[text] = append(pathsOf[text], v.display(change.Path))
			sizes[int64(len(text))] = true
		}
	}
	for file := range after.read {
		if !strings.HasPrefix(file, v.nix.Store().RealDir) {
			continue
		}
		if info, err := os.Stat(file); err == nil && sizes[info.Size()] {
			text, _ := os.ReadFile(file) // if it fails, the file counts as unread
			delete(pathsOf, string(text))
		}
	}
	paths := slices.Concat(slices.Collect(maps.Values(pathsOf))...)
	slices.Sort(paths)
	return paths
}

func (v *verification) progress() {
	v.done++
	if v.opts.Progress != nil && (v.done == v.total || time.Since(v.told) > 100*time.Millisecond) {
		v.told = time.Now()
		v.opts.Progress(v.done, v.total)
	}
}

// memberName names a member of a target so that -A takes it.
func memberName(target jobs.Job, name string) string {
	if name == "" || strings.Contains(name, ".") {
		name = `"` + name + `"`
	}
	if isWhole(target) {
		return name
	}
	return target.Name + "." + name
}

// isWhole reports whether a target is the entry point itself.
func isWhole(target jobs.Job) bool { return target.Call == "" && len(target.Path) == 0 }
