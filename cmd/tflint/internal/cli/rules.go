package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"tflint/cmd/tflint/internal/config"
	"tflint/rules"
)

func (a *app) rulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "rules",
		Short:             "List the rules, with the class of their fixes and their default",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		Run:               func(*cobra.Command, []string) { a.stdout().Rules(rules.All()) },
	}
}

func (a *app) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain RULE",
		Short: "Say what a rule finds and why, with an example",
		ValidArgsFunction: func(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return cobra.NoFileCompletions(command, args, typed)
			}
			return completeRules(command, args, typed)
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("explain takes the name of one rule; `tflint rules` lists them")
			}
			rule, err := config.ParseRule(args[0])
			if err == nil {
				a.stdout().Explain(rule)
			}
			return err
		},
	}
}
