// Package baseline leaves out the findings that a git revision has too. It checks the old texts
// with today's target and rules, and pairs findings by the code around them, not by line number.
package baseline

import (
	"context"
	"maps"
	"slices"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/walk"
)

// Subtract returns the reports of the job without the findings that the revision has, and the
// number of those.
func Subtract(ctx context.Context, revision string, job *engine.Job, reports []engine.Report) (fresh []engine.Report, known int, err error) {
	// Every repository is asked, findings or none, so that a wrong revision never passes.
	repositories, err := open(ctx, revision, job)
	if err != nil {
		return nil, 0, err
	}
	past := past{texts: map[string]string{}, pathOf: map[string]string{}}
	for _, repo := range repositories {
		if err := past.add(ctx, repo, job, reports); err != nil {
			return nil, 0, err
		}
	}
	result, err := engine.Check(ctx, past.job(job))
	if err != nil {
		return nil, 0, err
	}
	// An old text that cannot be checked vouches for nothing, so its failure is no error.
	oldReports := map[string]engine.Report{}
	for _, report := range result.Reports {
		oldReports[report.Path] = report
	}
	for _, report := range reports {
		unmatched := unmatched(oldReports[past.pathOf[report.Path]], report)
		known += len(report.Findings) - len(unmatched)
		if report.Findings = unmatched; len(unmatched) > 0 {
			fresh = append(fresh, report)
		}
	}
	return fresh, known, nil
}

// past is how the revision differs from the files on disk.
type past struct {
	// texts holds the old text of each file that has changed or gone. Callers are among them,
	// since a finding can depend on who calls the file.
	texts map[string]string
	// pathOf gives the old path of each reported file that the revision has.
	pathOf map[string]string
}

func (p *past) add(ctx context.Context, repo *repository, job *engine.Job, reports []engine.Report) error {
	var added []engine.Report
	for _, report := range reports {
		switch {
		case !repo.files[report.Path]:
		case repo.blobs[report.Path] == "":
			added = append(added, report)
		default:
			p.pathOf[report.Path] = report.Path
		}
	}
	texts, err := repo.changedTexts(ctx, slices.Collect(maps.Keys(job.Unsaved)))
	if err != nil {
		return err
	}
	maps.Copy(p.texts, texts)
	maps.DeleteFunc(texts, func(path, _ string) bool { return walk.Exists(path) })
	maps.Copy(p.pathOf, renames(texts, added))
	return nil
}

// job checks the old texts at their old paths, with the settings of the files they became.
func (p *past) job(now *engine.Job) *engine.Job {
	became := map[string]string{}
	for path, oldPath := range p.pathOf {
		became[oldPath] = path
	}
	current := func(path string) string {
		if newPath, ok := became[path]; ok {
			return newPath
		}
		return path
	}
	job := *now
	job.Files = slices.Sorted(maps.Keys(became))
	job.Unsaved = p.texts
	job.QuickFixes = nil
	job.Settings = func(path string) engine.Settings { return now.Settings(current(path)) }
	job.Project = func(path string) engine.Project { return now.Project(current(path)) }
	return &job
}
