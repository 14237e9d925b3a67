package nix

// Nix cannot catch most errors, and `tryEval` loses the message of the rest. So a batch of jobs goes
// to nix-instantiate, which ends at the first error, and what is left of it goes to `nix repl`, which
// reports each error and reads on. Only a crash then costs another process. Where the REPL cannot be
// had, nix-instantiate starts again after each error. Both run driver.nix, and are read alike.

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

// Session evaluates jobs against one entry, whose files must not change meanwhile.
type Session struct {
	nix      *Nix
	entry    Entry
	answered func()
	noREPL   atomic.Bool

	mu     sync.Mutex // guards the fields below, and calls of answered
	read   map[string]bool
	source string
}

// NewSession returns a session that calls answered after each job.
func (n *Nix) NewSession(entry Entry, answered func()) *Session {
	s := &Session{nix: n, entry: entry, answered: answered, read: map[string]bool{}}
	s.noREPL.Store(n.nix == "")
	return s
}

// Read returns the files that Nix has evaluated so far.
func (s *Session) Read() map[string]bool { return s.read }

// FlakeSource returns the store path from which Nix read the entry's flake, if it has one.
func (s *Session) FlakeSource() string { return s.source }

// Evaluate answers each job. A job's error is its answer; an error returned is Nix's failure to run at all.
func (s *Session) Evaluate(ctx context.Context, jobs []Job) ([]Answer, error) {
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	rounds := (len(jobs) + workers*maxBatch - 1) / (workers * maxBatch)
	batches := max(1, min(rounds*workers, len(jobs)/minBatch))

	answers := make([]Answer, len(jobs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for i := range batches {
		from, to := i*len(jobs)/batches, (i+1)*len(jobs)/batches
		group.Go(func() error { return s.evaluateBatch(ctx, jobs[from:to], answers[from:to]) })
	}
	return answers, group.Wait()
}

func (s *Session) evaluateBatch(ctx context.Context, jobs []Job, answers []Answer) error {
	for done := 0; done < len(jobs); {
		useREPL := done > 0 && !s.noREPL.Load()
		p := process{session: s, jobs: jobs[done:], answers: answers[done:], repl: useREPL}
		err := p.run(ctx)
		done += p.done
		switch {
		case ctx.Err() != nil && p.busy:
			return fmt.Errorf("%w while evaluating %s", context.Cause(ctx), jobs[done].Name)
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

func (s *Session) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}
