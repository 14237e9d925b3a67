package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tflint/rules"
	"tflint/rules/catalog"
)

const inOrder = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder

// addCompletionCommand adds cobra's command, which by itself answers an unknown shell with its
// help and success. A package would then install the help as the script.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if command, _, err := root.Find([]string{"completion"}); err == nil {
		command.Short, command.Args = "Print a shell's completion script", cobra.ArbitraryArgs
		command.RunE = func(*cobra.Command, []string) error {
			return errors.New("completion takes the name of a shell: bash, zsh, fish or powershell")
		}
	}
}

func completeWith(command *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := command.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err) // the flag was defined just before
	}
}

// completeRules completes the last name of a list with commas.
func completeRules(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	done := typed[:strings.LastIndexByte(typed, ',')+1]
	var names []cobra.Completion
	for _, rule := range rules.All() {
		if strings.HasPrefix(done+rule.Name, typed) && !slices.Contains(strings.Split(done, ","), rule.Name) {
			names = append(names, cobra.CompletionWithDesc(done+rule.Name, rule.Summary))
		}
	}
	return names, inOrder
}

func (s *selection) completeCUDA(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	versions := []cobra.Completion{"default"}
	for _, version := range catalog.CUDAOn(cmp.Or(s.Nixpkgs, catalog.Newest)).Versions {
		versions = append(versions, version.String())
	}
	return versions, inOrder
}

func (c *choice) complete(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return c.valid, inOrder
}
