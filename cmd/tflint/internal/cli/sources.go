package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/sources"
	"tflint/rules"
	"tflint/rules/catalog"
)

// sourceFlags say where fixes find the sources of a package whose `src` is not local.
type sourceFlags struct {
	path  string
	fetch bool
}

func (s *sourceFlags) addTo(command *cobra.Command) {
	command.Flags().Func("source", "infer the one package's components from the\nfolder or archive at `PATH`", func(path string) (err error) {
		if _, err = os.Stat(path); err == nil {
			s.path, err = filepath.Abs(path)
		}
		return err
	})
	command.Flags().BoolVar(&s.fetch, "fetch-sources", false, "infer components from the sources that Nix\nfetches; needs --pkgs")
	command.MarkFlagsMutuallyExclusive("source", "fetch-sources")
}

// giveSources lets the job's fixes read sources.
func (w *work) giveSources(ctx context.Context, s *selection) *sources.Finder {
	finder := &sources.Finder{Given: s.sources.path, Display: w.display}
	if s.sources.fetch {
		finder.Fetch = s.pkgs.tree.FetchSource
	}
	w.job.ScanSource = func(source rules.Source) (*catalog.Scan, error) { return finder.Scan(ctx, source) }
	return finder
}

// planFixes runs the rounds of fix, and writes nothing.
func (a *app) planFixes(ctx context.Context, s *selection, w *work) (engine.Plan, error) {
	if s.sources.fetch && s.pkgs.tree == nil {
		return engine.Plan{}, errors.New("--fetch-sources needs --pkgs, to name the nixpkgs whose fetchers are used")
	}
	finder := w.giveSources(ctx, s)
	plan, err := engine.Fix(ctx, &w.job)
	switch takers := finder.Takers(); {
	case err != nil:
	case len(takers) > 1:
		err = fmt.Errorf("--source is for one package, but %d need their sources, among them %s and %s; name the files of only one", len(takers), takers[0], takers[1])
	case len(takers) == 0 && s.sources.path != "":
		a.stderr().Say("No fix needed the sources of --source. Those of monolithic-toolkit would, if you select that rule.")
	}
	return plan, err
}
