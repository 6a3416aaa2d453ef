package workspace

import (
	"errors"
	"path"
	"slices"
	"strings"

	"aclctl/pkg/acl"
	"aclctl/pkg/backends/databricks/login"
)

const (
	backendName = "databricks-workspace"
	grantsKey   = "grants"
	// tokensName and tokensID name the one object of the kind tokens.
	tokensName, tokensID = "workspace", "tokens"
	// mount is a second root under which the whole folder tree answers.
	mount = "/Workspace"
)

var kinds, typeNamed = describeAll()

func describeAll() ([]*acl.Kind, map[string]*objectType) {
	var all []*acl.Kind
	named := map[string]*objectType{}
	for _, t := range types {
		all, named[t.name] = append(all, t.describe()), t
	}
	return all, named
}

func (t *objectType) describe() *acl.Kind {
	k := &acl.Kind{
		Backend: backendName, Name: t.name, Aliases: t.aliases, Fold: t.foldName,
		ByID:          t.name != kindTokens,
		DeletesTokens: t.name == kindTokens,
		Lists:         []*acl.List{t.grants()},
	}
	if t.owned {
		k.Ownership = acl.OwnerEntry
	}
	if t.byPath {
		k.Split, k.Within = splitPath, []string{kindDirectory, kindGitFolder}
	}
	if isFolder(t.name) {
		// The service reports some Git folders as directories, so both words reach them.
		k.Namespace = kindDirectory
	}
	return k
}

func (t *objectType) grants() *acl.List {
	return &acl.List{
		Key: grantsKey, Shape: acl.Ranked, Values: t.levels, Apart: t.apart, Replaces: t.name != kindScope,
		Subject: login.Fold, Value: t.foldLevel,
	}
}

func isFolder(kind string) bool { return kind == kindDirectory || kind == kindGitFolder }

// object marks a name that a spec cannot spell, so that it is written by id.
func (t *objectType) object(name, id string) acl.Object {
	pattern := acl.Escape(name)
	folded, err := t.foldName(pattern)
	return acl.Object{
		Ref: acl.Ref{Backend: backendName, Kind: t.name, Name: name},
		ID:  id, SharedName: err != nil || folded != pattern,
	}
}

func (t *objectType) foldName(pattern string) (string, error) {
	switch {
	case strings.TrimSpace(pattern) == "":
		return "", errors.New("the name is empty; write a name, or {id: …}")
	case t.byPath:
		return foldPath(pattern)
	case t.name != kindTokens:
		return pattern, nil
	case !acl.Glob(strings.ToLower(pattern), tokensName):
		return "", errors.New("a workspace has one list of token permissions; write `tokens: workspace`")
	}
	return strings.ToLower(pattern), nil
}

func foldPath(pattern string) (string, error) {
	if !path.IsAbs(pattern) {
		return "", errors.New("a path starts with /, as in /Users/ann@example.com/reports")
	}
	if strings.Contains(pattern+"/", "/./") || strings.Contains(pattern+"/", "/../") {
		return "", errors.New("a path cannot hold . or .. as a part; write it in full")
	}
	folded := path.Clean(pattern)
	if within(folded, mount) {
		folded = path.Join("/", folded[len(mount):])
	}
	if within(folded, mount) {
		return "", errors.New("/Workspace stands for the root, so it cannot come twice; name what lies in a folder called Workspace by {id: …}")
	}
	return folded, nil
}

// splitPath gives the root one empty part, with which every path starts.
func splitPath(name string) []string { return strings.Split(strings.TrimSuffix(name, "/"), "/") }

// within reports whether a path is the folder, or lies beneath it.
func within(name, folder string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(folder, "/"))
	return ok && (rest == "" || rest[0] == '/')
}

var levelSpaces = strings.NewReplacer(" ", "_", "-", "_")

func (t *objectType) foldLevel(word string) (string, error) {
	level := t.spell(word)
	switch {
	case level == "":
		return "", errors.New("the level is empty; write one of " + strings.Join(t.levels, ", "))
	case level != isOwner && level != "OWNER":
		return level, nil
	case t.owned:
		return "", errors.New("IS_OWNER is not granted; name the owner with `owner:` beside `grants:`")
	}
	return "", errors.New("only jobs, pipelines and warehouses have an `owner:`; the highest level here is " + t.top())
}

// spell is the one spelling of a level, from a spec or from the service.
func (t *objectType) spell(word string) string {
	level := word
	if !slices.Contains(t.levels, word) {
		level = levelSpaces.Replace(strings.ToUpper(strings.Join(strings.Fields(word), " ")))
	}
	if t.viewIsRead && level == "CAN_VIEW" {
		return "CAN_READ"
	}
	return level
}

// top is the highest level short of ownership.
func (t *objectType) top() string { return t.levels[len(t.levels)-1] }

// higher picks one of two levels. One that is newer than aclctl is taken for
// the higher, so that it survives, unless the other is the top.
func (t *objectType) higher(a, b string) string {
	rank := func(level string) int {
		switch i := slices.Index(t.levels, level); {
		case level == "":
			return -1
		case level == isOwner:
			return len(t.levels) + 1
		case level == t.top():
			return len(t.levels)
		case i < 0:
			return len(t.levels) - 1
		default:
			return i
		}
	}
	if rank(b) > rank(a) || (rank(b) == rank(a) && b > a) {
		return b
	}
	return a
}
