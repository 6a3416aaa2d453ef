package workspace

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"aclctl/pkg/backends/sim/databricks"
)

const (
	defaultPageSize = 20
	maxPageSize     = 100
	// tokenPrefix holds characters that a client must escape.
	tokenPrefix = "CA+/="
)

var nameLike = regexp.MustCompile(`(?i)^name LIKE '((?:[^']|'')*)'$`)

// listing leaves an empty array out, as the service does.
func listing(array string, items []fields) fields {
	if len(items) == 0 {
		return fields{}
	}
	return fields{array: items}
}

func (w *Workspace) list(r request, typ string) (fields, *databricks.Error) {
	size, sizeErr := w.pageSize(r, typ, types[typ].sizeParameter)
	rest, startErr := w.remaining(r, typ)
	matches, filterErr := filterOf(r, typ)
	if err := cmp.Or(w.failure(Ref{Type: typ}), sizeErr, startErr, filterErr); err != nil {
		return nil, err
	}
	switch {
	case types[typ].whole:
		size = len(rest)
	case w.quirks.EmptyPages && r.parameter("page_token") == "":
		size = 0
	}
	var items []fields
	for ; len(rest) > 0 && len(items) < size; rest = rest[1:] {
		if o := rest[0]; o.visible(r.caller) && matches(o) {
			items = append(items, o.summary())
		}
	}
	reply := listing(types[typ].array, items)
	if len(rest) > 0 {
		reply["next_page_token"] = tokenPrefix + strconv.FormatInt(rest[0].serial, 10)
	}
	return reply, nil
}

func (w *Workspace) pageSize(r request, typ, parameter string) (int, *databricks.Error) {
	size, err := strconv.Atoi(cmp.Or(r.parameter(parameter), "0"))
	if err != nil || size < 0 || size > maxPageSize && (typ == Jobs || typ == Pipelines) {
		return 0, databricks.Invalid("%s must be between 1 and %d", parameter, maxPageSize)
	}
	return min(cmp.Or(size, defaultPageSize), cmp.Or(w.quirks.PageSize, maxPageSize)), nil
}

// remaining gives the objects from the page token on.
func (w *Workspace) remaining(r request, typ string) ([]*object, *databricks.Error) {
	all := w.listed[typ]
	if name := r.parameter("name"); typ == Jobs && name != "" {
		all = w.named[keyOf(Jobs, name)]
	}
	digits, ok := strings.CutPrefix(cmp.Or(r.parameter("page_token"), tokenPrefix+"0"), tokenPrefix)
	serial, err := strconv.ParseInt(digits, 10, 64)
	if !ok || err != nil {
		return nil, databricks.Invalid("Invalid page token")
	}
	return all[sort.Search(len(all), func(i int) bool { return all[i].serial >= serial }):], nil
}

func filterOf(r request, typ string) (func(*object) bool, *databricks.Error) {
	if sources := r.URL.Query()["filter_by.cluster_sources"]; typ == Clusters && sources != nil {
		return func(o *object) bool { return slices.Contains(sources, o.clusterSource()) }, nil
	}
	if filter := r.parameter("filter"); typ == Pipelines && filter != "" {
		match := nameLike.FindStringSubmatch(filter)
		if match == nil {
			return nil, databricks.Invalid("Invalid filter: %s", filter)
		}
		pattern := strings.NewReplacer("%", ".*", "_", ".", "''", "'").Replace(regexp.QuoteMeta(match[1]))
		like := regexp.MustCompile("(?is)^" + pattern + "$")
		return func(o *object) bool { return like.MatchString(o.Name) }, nil
	}
	return func(*object) bool { return true }, nil
}

// listLegacyDashboards pages by number, from 1, and ends with an empty page.
func (w *Workspace) listLegacyDashboards(r request) (fields, *databricks.Error) {
	size, sizeErr := w.pageSize(r, LegacyDashboards, "page_size")
	if err := cmp.Or(w.failure(Ref{Type: LegacyDashboards}), sizeErr); err != nil {
		return nil, err
	}
	page, err := strconv.ParseUint(cmp.Or(r.parameter("page"), "1"), 10, 24)
	if err != nil || page == 0 {
		return nil, databricks.Invalid("Page must be a positive integer.")
	}
	all := w.listed[LegacyDashboards]
	if !r.caller.Admin {
		all = slices.DeleteFunc(slices.Clone(all), func(o *object) bool { return !o.visible(r.caller) })
	}
	end := int(page) * size
	results := []fields{}
	for _, o := range all[min(end-size, len(all)):min(end, len(all))] {
		results = append(results, o.summary())
	}
	return fields{"count": len(all), "page": page, "page_size": size, "results": results}, nil
}

func (w *Workspace) getOne(r request, typ, key string) (fields, *databricks.Error) {
	if err := w.failure(Ref{Type: typ}); err != nil {
		return nil, err
	}
	o := w.objects[Ref{typ, key}]
	if types[typ].getByName {
		o = w.byName(typ, key)
	}
	switch {
	case o == nil || o.dropped:
		return nil, w.gone(Ref{typ, key})
	case !o.visible(r.caller):
		return nil, databricks.Denied("%s does not have View permissions on %s %s.", r.caller.Name, o.rules.replyType, key)
	}
	item := o.summary()
	if typ == RegisteredModels {
		item["id"] = o.ID // the listing lacks it
	}
	if o.rules.getWrapper != "" {
		return fields{o.rules.getWrapper: item}, nil
	}
	return item, nil
}

// summary is the object as its own listing shows it.
func (o *object) summary() fields {
	item := fields{o.rules.idField: o.ID, o.rules.nameField: o.Name, o.rules.creatorField: o.Creator}
	delete(item, "")
	switch o.Type {
	case Jobs:
		item["job_id"], item["settings"] = json.Number(o.ID), fields{"name": o.Name}
	case Clusters:
		item["cluster_source"], item["state"] = o.clusterSource(), "TERMINATED"
	case Experiments:
		kind := "MLFLOW_EXPERIMENT"
		if o.notebook != nil {
			kind = "NOTEBOOK"
		}
		item["tags"] = []fields{{"key": "mlflow.experimentType", "value": kind}}
	case ServingEndpoints:
		if o.Foundation {
			return fields{"name": o.Name}
		}
	case Apps:
		item["id"] = uuidID(o.serial, o.Name) // not what the permissions URL takes
	case DatabaseProjects:
		item["name"] = "projects/" + o.ID
	case KnowledgeAssistants, SupervisorAgents:
		item["name"] = o.Type + "/" + o.ID
	case SecretScopes:
		item["backend_type"] = "DATABRICKS"
	}
	return item
}

func (o *object) clusterSource() string {
	if o.JobCluster {
		return "JOB"
	}
	return "UI"
}
