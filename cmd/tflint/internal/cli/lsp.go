package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/lsp"
)

func (a *app) lspCommand() *cobra.Command {
	s := &selection{}
	command := &cobra.Command{
		Use:               "lsp",
		Short:             "Serve diagnostics and fixes to an editor, on stdin and stdout",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			return lsp.Serve(command.Context(), os.Stdin, os.Stdout, a.version, func(path string) (*engine.Job, error) {
				return s.jobFor(command.Context(), path)
			})
		},
	}
	s.addFlags(command)
	s.addFixFlags(command)
	command.Flags().Bool("stdio", true, "")
	command.Flags().Lookup("stdio").Hidden = true // some clients always pass it
	return command
}

// jobFor starts afresh for each request, so that the server sees changes to the configuration,
// the pins and the project.
func (s *selection) jobFor(ctx context.Context, path string) (*engine.Job, error) {
	w, err := newWork(s)
	if err != nil {
		return nil, err
	}
	w.giveSources(ctx, s)
	return &w.job, w.takeOne(path, w.display(path))
}
