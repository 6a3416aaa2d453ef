package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	// This fails only for a flag that the command does not have.
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
}

// completeKinds completes the KIND: of a KIND:NAME.
func (a *app) completeKinds(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var words []cobra.Completion
	for _, d := range a.drivers {
		for _, k := range d.Kinds {
			word := k.Name + ":"
			if strings.Contains(typed, "/") {
				word = d.Name + "/" + word
			}
			if len(k.Lists) > 0 && strings.HasPrefix(word, typed) {
				words = append(words, word)
			}
		}
	}
	slices.Sort(words)
	return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
