package cli

import (
	"github.com/spf13/cobra"

	"aclctl/pkg/spec"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of the spec, for editors",
		Example: `  aclctl schema > aclctl.schema.json
  # then, as the first line of a spec:
  # yaml-language-server: $schema=aclctl.schema.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := a.Stdout.Write(spec.Schema(a.drivers))
			return err
		},
	}
}
