package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"aclctl/cmd/aclctl/internal/export"
	"aclctl/cmd/aclctl/internal/render"
	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile"
	"aclctl/pkg/spec"
)

type exportFlags struct {
	serviceFlags
	reconcile.Scope
	out string
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export [KIND:NAME...]",
		Short: "Write a spec of what is live",
		Long: `Write a spec of the named objects and all that lies beneath them, or of
everything on every configured service. If any read fails, no spec is printed.`,
		Example: `  aclctl export catalog:shop > acl.yaml
  aclctl export 'job:nightly *' warehouse:Analytics
  aclctl export --backend snowflake --profile prod
  aclctl export --owners --out acl/`,
		ValidArgsFunction: a.completeKinds,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.runExport(cmd.Context(), f, args) },
	}
	f.add(cmd)
	a.addBackend(cmd, &f.Backend)
	a.addAll(cmd)
	cmd.Flags().StringVar(&f.Profile, "profile", "", "log in with the profile of this `name`, and write it in the spec")
	cmd.Flags().BoolVar(&f.Owners, "owners", false, "declare each object's owner")
	cmd.Flags().StringVar(&f.out, "out", "", "write one file for each catalog or kind in this `folder`, and overwrite nothing")
	return cmd
}

func (a *app) runExport(ctx context.Context, f exportFlags, args []string) error {
	engine, err := a.engine(f.serviceFlags)
	if err != nil {
		return err
	}
	if f.Objects, err = parseObjects(a.drivers, args); err != nil {
		return err
	}
	live, roots, err := engine.Survey(ctx, f.Scope)
	if err != nil {
		return err
	}
	a.notices(live.Notices)
	estate := export.Of(live, roots)
	if i := slices.IndexFunc(roots, func(s acl.Selector) bool { return len(s.Kind.Lists) == 0 }); i >= 0 && len(estate) == 0 {
		return fmt.Errorf("nothing to export: on %s, a %s is only named in what a role holds; export the role", roots[i].Kind.Backend, roots[i].Kind.Name)
	}
	if len(estate) == 0 {
		return errors.New("nothing to export: there is no access here that a spec could manage")
	}
	if f.out == "" {
		return spec.Write(a.Stdout, estate.Documents())
	}
	return a.writeFiles(f.out, estate.Files())
}

// writeFiles writes all the files, or none.
func (a *app) writeFiles(dir string, files map[string][]spec.Document) error {
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if _, err := os.Lstat(a.path(filepath.Join(dir, name))); err == nil {
			return fmt.Errorf("%s exists, and export overwrites nothing; remove it, or choose another folder", filepath.Join(dir, name))
		}
	}
	for i, name := range names {
		if err := a.writeFile(filepath.Join(dir, name), os.O_EXCL, 0o644, func(w io.Writer) error { return spec.Write(w, files[name]) }); err != nil {
			// Part of an export would read as a spec that gives less.
			for _, written := range names[:i] {
				err = errors.Join(err, os.Remove(a.path(filepath.Join(dir, written))))
			}
			return err
		}
	}
	a.say("Wrote %s in %s.", render.Count(len(names), "file"), dir)
	return nil
}
