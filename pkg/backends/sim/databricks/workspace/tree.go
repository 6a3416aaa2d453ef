package workspace

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"

	"aclctl/pkg/backends/sim/databricks"
)

func (w *Workspace) atPath(r request) (*object, *databricks.Error) {
	if err := w.failure(Ref{Type: Directories}); err != nil {
		return nil, err
	}
	asked := r.parameter("path")
	if !path.IsAbs(asked) {
		return nil, databricks.Invalid("Path (%s) doesn't start with '/'", asked)
	}
	// The whole tree also answers under /Workspace.
	at := asked + "/"
	if rest, ok := strings.CutPrefix(at, "/Workspace/"); ok {
		at = "/" + rest
	}
	o := cmp.Or(w.paths[asked], w.paths[path.Clean(at)])
	if o == nil || !o.visible(r.caller) {
		return nil, notFound("Path (%s) doesn't exist.", asked)
	}
	return o, nil
}

func (w *Workspace) getStatus(r request) (fields, *databricks.Error) {
	o, err := w.atPath(r)
	if err != nil {
		return nil, err
	}
	return o.status(), nil
}

// listFolder answers for anything but a folder with the object itself.
func (w *Workspace) listFolder(r request) (fields, *databricks.Error) {
	o, err := w.atPath(r)
	if err != nil {
		return nil, err
	}
	if o.Type != Directories && o.Type != Repos {
		return listing("objects", []fields{o.status()}), nil
	}
	var items []fields
	for _, child := range o.children {
		if child.visible(r.caller) {
			items = append(items, child.status())
		}
	}
	return listing("objects", shuffled(o.random(), items)), nil
}

func (o *object) status() fields {
	item := fields{"path": o.path, "object_type": o.rules.treeType, "object_id": json.Number(o.ID), "resource_id": o.ID}
	switch {
	case o.Type == Dashboards:
		item["object_id"] = o.serial
	case o.Type == Notebooks:
		item["language"] = "PYTHON"
	case o.GitFolder:
		item["directory_info"] = fields{"is_git_folder": true}
	}
	return item
}
