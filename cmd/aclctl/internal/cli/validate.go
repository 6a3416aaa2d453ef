package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"aclctl/cmd/aclctl/internal/render"
)

func (a *app) validateCommand() *cobra.Command {
	var flags specFlags
	var output string
	cmd := &cobra.Command{
		Use:   "validate [SPEC...]",
		Short: "Check the spec, boundaries and policy offline",
		Long:  "Check the spec, boundaries and policy. It needs no credentials and sends no request.",
		Example: `  aclctl validate
  aclctl validate acl/sales --env prod`,
		RunE: func(_ *cobra.Command, args []string) error {
			set, p := a.load(a.specRequest(flags, args))
			if output == "json" || verdict(p) != nil {
				return a.stopOffline(p, output)
			}
			a.notices(p.Notices)
			_, err := fmt.Fprintf(a.Stdout, "The spec is valid: %s.\n", render.Count(set.Files, "file"))
			return err
		},
	}
	flags.add(cmd)
	addOutput(cmd, &output, planFormats...)
	a.addAll(cmd)
	return cmd
}
