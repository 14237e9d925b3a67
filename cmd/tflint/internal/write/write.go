// Package write puts planned changes on disk, each unit wholly or not at all.
package write

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"tflint/cmd/tflint/internal/engine"
)

// Outcome says what became of each unit. Every list keeps the order of the units.
type Outcome struct {
	// Written units are wholly new.
	Written []engine.Unit
	// Failed units are wholly old, unless their error says otherwise.
	Failed []Failure
	// NotAttempted units are wholly old: the context ended or the disk filled before their turn.
	NotAttempted []engine.Unit
}

// Failure is a unit that could not be written.
type Failure struct {
	Unit engine.Unit
	// Path is the file at fault, and Err the cause, which does not repeat the path.
	Path string
	Err  error
}

// Units writes the units, in parallel. No two may share a file. A failure costs its own unit
// only, but a full disk ends the work, as does the end of ctx. No temporary file remains.
func Units(ctx context.Context, units []engine.Unit) Outcome {
	type result struct {
		written bool
		failure *Failure
	}
	results := make([]result, len(units))
	group, ctx := errgroup.WithContext(ctx)
	// The work is mostly waiting for the file system.
	group.SetLimit(4 * runtime.GOMAXPROCS(0))
	for i, unit := range units {
		group.Go(func() error {
			r := &results[i]
			r.written, r.failure = writeUnit(ctx, unit)
			if f := r.failure; f != nil && (errors.Is(f.Err, syscall.ENOSPC) || errors.Is(f.Err, syscall.EDQUOT)) {
				return f.Err
			}
			return nil
		})
	}
	_ = group.Wait() // The error is among the results.

	var outcome Outcome
	for i, r := range results {
		switch {
		case r.written:
			outcome.Written = append(outcome.Written, units[i])
		case r.failure != nil:
			outcome.Failed = append(outcome.Failed, *r.failure)
		default:
			outcome.NotAttempted = append(outcome.NotAttempted, units[i])
		}
	}
	return outcome
}

// writeUnit heeds ctx until the first rename. From there on, to finish is quickest.
func writeUnit(ctx context.Context, unit engine.Unit) (written bool, failure *Failure) {
	t := transaction{unit: unit}
	defer t.discard()
	if failure := t.stage(ctx); failure != nil || ctx.Err() != nil {
		return false, failure
	}
	failure = t.commit()
	return failure == nil, failure
}

// transaction takes one unit from staging to commit.
type transaction struct {
	unit  engine.Unit
	files []*stagedFile
}

func (t *transaction) stage(ctx context.Context) *Failure {
	for i, change := range t.unit {
		if ctx.Err() != nil {
			return nil
		}
		if change.After == change.Before {
			continue
		}
		file := &stagedFile{path: change.Path}
		t.files = append(t.files, file)
		// Nothing can fail after the last rename, so the last file needs no way back.
		if err := file.stage(change.Before, change.After, i < len(t.unit)-1); err != nil {
			return t.fail(file, err)
		}
	}
	return nil
}

func (t *transaction) commit() *Failure {
	for _, file := range t.files {
		if err := file.checkUntouched(); err != nil {
			return t.fail(file, err)
		}
	}
	for i, file := range t.files {
		if err := file.replaceWith(&file.next); err != nil {
			failure := t.fail(file, err)
			if stuck := rollBack(t.files[:i]); len(stuck) > 0 {
				failure.Err = fmt.Errorf("%w; the new text could not be taken back from %s", failure.Err, strings.Join(stuck, ", "))
			}
			return failure
		}
	}
	return nil
}

// rollBack restores the files, and returns those that it could not.
func rollBack(files []*stagedFile) (stuck []string) {
	for _, file := range files {
		if file.replaceWith(&file.backup) != nil {
			stuck = append(stuck, file.path)
		}
	}
	return stuck
}

func (t *transaction) discard() {
	for _, file := range t.files {
		file.discard()
	}
}

func (t *transaction) fail(file *stagedFile, err error) *Failure {
	return &Failure{t.unit, file.path, cause(err)}
}

// cause leaves out the system call and its paths, which may name a temporary file.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
