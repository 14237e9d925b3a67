package nix

// Nix cannot catch most errors, and `tryEval` loses the message of the rest. So a batch of jobs goes
// to nix-instantiate, which ends at the first error, and what is left of it goes to `nix repl`, which
// reports each error and reads on. Only a crash then costs another process. Where the REPL cannot be
// had, nix-instantiate starts again after each error. Both run runner.nix, and are read alike.

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const (
	// Nix frees nothing that an attribute has evaluated, so a batch bounds a process's memory.
	maxBatch = 3000
	// Below this, a second process would mostly repeat the first one's work on shared dependencies.
	minBatch   = 200
	maxWorkers = 4
)

// Program says how jobs are answered.
type Program struct {
	// Driver is the text of a Nix function `{ entry, args, note }: job: answer`. Entry and each job reach it
	// as JSON, and an answer comes back as JSON. `args` are those of Args, and `note TEXT VALUE` gives VALUE
	// and leaves TEXT for Session.Note.
	Driver []byte
	Entry  any
	// Args are --arg and --argstr flags, with their names and values.
	Args []string
	// Dir is Nix's working directory, and Env holds variables to set.
	Dir string
	Env []string
	// Mark, if set, opens the texts that the evaluated code traces for Result.Marks.
	Mark string
	// ExpectsErrors has a batch start in the REPL, which spares it a second start.
	ExpectsErrors bool
}

// Result is what Nix made of one job: an answer, or an error.
type Result[Answer any] struct {
	Answer Answer
	Err    error
	// Output holds the lines that Nix printed meanwhile, such as warnings.
	Output []string
	// Marks holds the rest of each text that was traced meanwhile and opens with Program.Mark.
	Marks map[string]bool
}

// Session evaluates jobs with one program, whose files must not change meanwhile.
type Session[Job fmt.Stringer, Answer any] struct {
	nix      *Nix
	program  Program
	answered func()
	noREPL   atomic.Bool

	mu   sync.Mutex // guards the fields below, and calls of answered
	read map[string]bool
	note string
}

// NewSession returns a session that calls answered after each job.
func NewSession[Job fmt.Stringer, Answer any](n *Nix, program Program, answered func()) *Session[Job, Answer] {
	s := &Session[Job, Answer]{nix: n, program: program, answered: answered, read: map[string]bool{}}
	s.noREPL.Store(n.nix == "")
	return s
}

// Read returns the files that Nix has evaluated so far.
func (s *Session[Job, Answer]) Read() map[string]bool { return s.read }

// Note returns the last text that the driver left.
func (s *Session[Job, Answer]) Note() string { return s.note }

// Evaluate answers each job. A job's error is in its result; an error returned is Nix's failure to run at all.
func (s *Session[Job, Answer]) Evaluate(ctx context.Context, jobs []Job) ([]Result[Answer], error) {
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	rounds := (len(jobs) + workers*maxBatch - 1) / (workers * maxBatch)
	batches := max(1, min(rounds*workers, len(jobs)/minBatch))

	results := make([]Result[Answer], len(jobs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for i := range batches {
		from, to := i*len(jobs)/batches, (i+1)*len(jobs)/batches
		group.Go(func() error { return s.evaluateBatch(ctx, jobs[from:to], results[from:to]) })
	}
	return results, group.Wait()
}

func (s *Session[Job, Answer]) evaluateBatch(ctx context.Context, jobs []Job, results []Result[Answer]) error {
	for done := 0; done < len(jobs); {
		useREPL := (done > 0 || s.program.ExpectsErrors) && !s.noREPL.Load()
		p := process[Job, Answer]{session: s, jobs: jobs[done:], results: results[done:], repl: useREPL}
		err := p.run(ctx)
		done += p.done
		switch {
		case ctx.Err() != nil && p.busy:
			return fmt.Errorf("%w while evaluating %s", context.Cause(ctx), jobs[done])
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil && useREPL:
			s.noREPL.Store(true)
		case err != nil:
			return fmt.Errorf("nix-instantiate: %w", err)
		}
	}
	return nil
}

func (s *Session[Job, Answer]) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}
