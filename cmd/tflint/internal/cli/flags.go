package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tflint/cmd/tflint/internal/config"
	"tflint/rules"
	"tflint/rules/catalog"
)

// selection holds the flags that choose the target and the rules, and those that steer fixes.
type selection struct {
	config.Options
	pkgs                             pkgsFlag
	sources                          sourceFlags
	configFile, stdinName            string
	includeGenerated, equivalentOnly bool
}

func (s *selection) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.Func("nixpkgs", "the target `RELEASE`: YY.MM or unstable\n(default: the project's pin, else "+catalog.Newest.String()+")",
		func(text string) (err error) {
			s.Nixpkgs, err = config.ParseRelease(text)
			return err
		})
	s.addPkgsFlag(command)
	flags.Func("cuda", "move CUDA pins that cannot be kept to this\n`VERSION`: X.Y or default", func(text string) (err error) {
		s.CUDA, err = config.ParseCUDA(text, "--cuda")
		return err
	})
	flags.Func("select", "run only these `RULES`, separated by commas", func(list string) error {
		if err := addRules(&s.Select)(list); err != nil || s.Select != nil {
			return err
		}
		return errors.New("no rule is named")
	})
	flags.Func("extend-select", "run these `RULES` as well", addRules(&s.ExtendSelect))
	flags.Func("ignore", "do not run these `RULES`", addRules(&s.Ignore))
	flags.StringVar(&s.configFile, "config", "", "read this `FILE`, not the nearest\n"+config.FileName)

	completeWith(command, "nixpkgs", cobra.FixedCompletions(config.ReleaseNames(), inOrder))
	completeWith(command, "cuda", s.completeCUDA)
	for _, name := range []string{"select", "extend-select", "ignore"} {
		completeWith(command, name, completeRules)
	}
	completeWith(command, "config", cobra.FixedCompletions([]string{"toml"}, cobra.ShellCompDirectiveFilterFileExt))
}

func (s *selection) addFixFlags(command *cobra.Command) {
	command.Flags().BoolVar(&s.equivalentOnly, "equivalent-only", false, "leave out fixes that change derivations")
	command.Flags().BoolVar(&s.includeGenerated, "include-generated", false, "also rewrite files marked as generated")
}

func (s *selection) addStdinFlag(command *cobra.Command) {
	command.Flags().StringVar(&s.stdinName, "stdin-filename", "", "the `PATH` of the text that - reads")
}

func (s *selection) readsStdin(paths []string) bool {
	return s.stdinName != "" || slices.Contains(paths, "-")
}

func addRules(to *[]*rules.Rule) func(string) error {
	return func(list string) error {
		parsed, err := config.ParseRules(list)
		*to = append(*to, parsed...)
		return err
	}
}

// choice is a flag that takes one of a few words, the first by default.
type choice struct {
	value string
	valid []string
}

func newChoice(valid ...string) *choice { return &choice{valid[0], valid} }

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "choice" }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.valid, value) {
		return fmt.Errorf("unknown value %q; choose from %s", value, strings.Join(c.valid, ", "))
	}
	c.value = value
	return nil
}
