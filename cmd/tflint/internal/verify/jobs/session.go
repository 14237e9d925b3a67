package jobs

import (
	"context"
	_ "embed"

	"tflint/cmd/tflint/internal/nix"
)

//go:embed driver.nix
var driver []byte

// Session evaluates jobs against one entry, whose files must not change meanwhile.
type Session struct{ *nix.Session[Job, Answer] }

// NewSession returns a session that calls answered after each job.
func NewSession(n *nix.Nix, entry Entry, answered func()) Session {
	program := nix.Program{Driver: driver, Entry: entry, Args: entry.Args, Dir: entry.Dir, Env: entry.Env, Mark: entry.Mark}
	return Session{nix.NewSession[Job, Answer](n, program, answered)}
}

// FlakeSource returns the store path from which Nix read the entry's flake, if it has one.
func (s Session) FlakeSource() string { return s.Note() }

// Evaluate answers each job. A job's error is its answer; an error returned is Nix's failure to run at all.
func (s Session) Evaluate(ctx context.Context, jobs []Job) ([]Answer, error) {
	results, err := s.Session.Evaluate(ctx, jobs)
	answers := make([]Answer, len(results))
	for i, result := range results {
		answers[i] = result.Answer
		switch answer := &answers[i]; {
		case result.Err != nil:
			*answer = Answer{Kind: Failed, Error: result.Err.Error()}
		case answer.Missing != nil:
			*answer = Lacking(*answer.Missing)
		default:
			answer.Marks = result.Marks
		}
	}
	return answers, err
}
