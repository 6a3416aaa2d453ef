package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"aclctl/cmd/aclctl/internal/render"
	"aclctl/pkg/spec"
	"aclctl/pkg/spec/importer"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Turn another tool's file into a spec",
		Long: `Turn another tool's file into a spec, offline. The spec goes to standard output.
Whatever cannot be carried over is listed on standard error.`,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what to import: `aclctl import terraform FILE` or `aclctl import permifrost FILE`")
		},
	}
	cmd.AddCommand(a.importTerraformCommand(), a.importPermifrostCommand())
	return cmd
}

func (a *app) importTerraformCommand() *cobra.Command {
	var options importer.TerraformOptions
	var removed string
	cmd := &cobra.Command{
		Use:   "terraform FILE",
		Short: "Write a spec of the access in a Terraform state",
		Long: `Write a spec of the Databricks, CloudStack and Snowflake access in a Terraform
state, or in what "terraform show -json" prints. FILE can be - for standard input.
Each object keeps its resource's mode, and no other value of the state is printed.`,
		Example: `  terraform state pull | aclctl import terraform - --removed removed.tf > acl.yaml
  aclctl import terraform terraform.tfstate --profile databricks.eu=prod-eu`,
		Args: oneImportFile,
		RunE: func(_ *cobra.Command, args []string) error {
			return a.runImport(args[0], removed, func(f importer.File) (importer.Result, error) {
				return importer.Terraform(a.drivers, f, options)
			})
		},
	}
	cmd.Flags().StringVar(&removed, "removed", "", "write the blocks that make Terraform forget what was imported to this new `file`")
	cmd.Flags().StringToStringVar(&options.Profiles, "profile", nil, "give a provider's resources a profile, as `PROVIDER=NAME`; no NAME is the default login")
	cmd.Flags().Lookup("profile").DefValue = ""
	return cmd
}

func (a *app) importPermifrostCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "permifrost FILE",
		Short:   "Write a spec of the Snowflake roles in a Permifrost spec",
		Long:    "Write an additive spec of the Snowflake roles in a Permifrost spec. FILE can be -\nfor standard input.",
		Example: "  aclctl import permifrost roles.yml > acl.yaml",
		Args:    oneImportFile,
		RunE: func(_ *cobra.Command, args []string) error {
			return a.runImport(args[0], "", func(f importer.File) (importer.Result, error) {
				return importer.Permifrost(a.drivers, f)
			})
		},
	}
}

func oneImportFile(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one file, or - for standard input; see `%s --help`", cmd.CommandPath())
	}
	return nil
}

func (a *app) runImport(name, removed string, convert func(importer.File) (importer.Result, error)) error {
	file, err := a.readImport(name)
	if err != nil {
		return err
	}
	result, err := convert(file)
	if err != nil {
		return err
	}
	if removed != "" && len(result.Whole) > 0 {
		if err := a.writeRemoved(removed, result.Removed()); err != nil {
			return err
		}
	}
	// These notices are the only record of what was left behind.
	a.all = true
	a.notices(result.Notices)
	if len(result.Documents) == 0 {
		return fmt.Errorf("nothing to import: %s has no access that a spec could manage", file.Name)
	}
	if err := spec.Write(a.Stdout, result.Documents); err != nil {
		return err
	}
	a.say("Imported %s. Check the spec with `aclctl plan`.", importSummary(result))
	switch {
	case removed == "":
	case len(result.Whole) == 0:
		a.say("Did not write %s: no resource was imported whole, so Terraform must keep them all.", removed)
	default:
		a.say("Wrote %s for %s. All others stay in Terraform.", removed, render.Count(len(result.Whole), "resource"))
	}
	return nil
}

func importSummary(result importer.Result) string {
	objects, lost := 0, 0
	for _, d := range result.Documents {
		objects += len(d.Resources)
	}
	for _, notice := range result.Notices {
		if notice.Code == importer.NotImported {
			lost++
		}
	}
	if lost == 0 {
		return render.Count(objects, "object")
	}
	return fmt.Sprintf("%s, and left out %s", render.Count(objects, "object"), render.Count(lost, "item"))
}

func (a *app) readImport(name string) (file importer.File, err error) {
	if file.Name = name; name == "-" {
		file.Name = "<stdin>"
		file.Content, err = io.ReadAll(a.Stdin)
	} else {
		file.Content, err = os.ReadFile(a.path(name))
	}
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot read %s: %w", file.Name, path.Err)
	}
	return file, err
}

func (a *app) writeRemoved(name, blocks string) error {
	err := a.writeFile(name, os.O_EXCL, 0o644, func(w io.Writer) error {
		_, err := io.WriteString(w, blocks)
		return err
	})
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and import overwrites nothing; remove it, or choose another name", name)
	}
	return err
}
