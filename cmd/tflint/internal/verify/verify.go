// Package verify shows what a plan of fixes does to derivations. It has the user's Nix
// instantiate a scratch copy of the project before and after the changes, and compares the results.
package verify

import (
	"context"
	"errors"
	"io"

	"tflint/cmd/tflint/internal/engine"
)

// Run evaluates both sides of the plan. It writes nothing to the project and builds nothing.
// When ctx ends, so does Nix, and the scratch files are gone before Run returns.
func Run(ctx context.Context, opts Options, plan engine.Plan) (Report, error) {
	return Report{}, errors.Join(opts.Validate(), errors.ErrUnsupported)
}

// Report is the outcome of Run.
type Report struct{}

// Passed reports whether the changes are safe to write.
func (r Report) Passed() bool { return false }

// WriteText prints the results and a summary that ends with the verdict.
func (r Report) WriteText(w io.Writer, colored bool) error { return errors.ErrUnsupported }

// WriteJSON prints the report as one object.
func (r Report) WriteJSON(w io.Writer) error { return errors.ErrUnsupported }
