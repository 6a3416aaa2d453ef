package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An instance is one object that Terraform manages or looks up.
type instance struct {
	// address has the keys of count and for_each, and block has none. The block
	// is empty if the address is not one that Terraform writes.
	address, block string
	typ            string
	data           bool
	// provider is the provider's configuration, as a state file spells it.
	provider                    string
	attributes                  json.RawMessage
	tainted, deposed, sensitive bool
}

// stateFile is a state, or what `terraform show -json` prints. Nothing that
// could be a secret is decoded: outputs are skipped, and attributes stay raw.
type stateFile struct {
	Version   *int `json:"version"`
	Resources []struct {
		Module, Mode, Type, Name, Provider string

		Instances []struct {
			Key             json.RawMessage `json:"index_key"`
			Status, Deposed string
			Attributes      json.RawMessage
			Sensitive       []json.RawMessage `json:"sensitive_attributes"`
		}
	}
	Encrypted json.RawMessage `json:"encrypted_data"`

	FormatVersion string `json:"format_version"`
	Values        struct {
		Root shownModule `json:"root_module"`
	}
	Plan json.RawMessage `json:"planned_values"`
}

type shownModule struct {
	Address   string
	Children  []shownModule `json:"child_modules"`
	Resources []struct {
		Mode, Type, Name string
		Index, Values    json.RawMessage
		Tainted          bool
		Deposed          string `json:"deposed_key"`
		// Sensitive has the shape of Values, with true for each sensitive one.
		Sensitive json.RawMessage `json:"sensitive_values"`
	}
}

const pullAdvice = "import what `terraform state pull` prints"

func (f File) text() ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), f.Content)
	if err != nil {
		return nil, f.errorf(0, "cannot read the text (%v); save the file as UTF-8", err)
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, f.errorf(number, "this is not UTF-8 text; save the file as UTF-8")
		}
	}
	return text, nil
}

func readState(f File) (*stateFile, error) {
	text, err := f.text()
	if err != nil {
		return nil, err
	}
	state := new(stateFile)
	err = json.Unmarshal(text, state)
	// The decoder's own messages quote the file, which holds secrets.
	lineAt := func(offset int64) int { return 1 + bytes.Count(text[:max(offset-1, 0)], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, f.errorf(lineAt(syntax.Offset), "this is not plain JSON, or it is cut short; %s", pullAdvice)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, f.errorf(lineAt(mismatch.Offset), "this is not laid out as a Terraform state; %s", pullAdvice)
	}
	switch {
	case state.Encrypted != nil:
		return nil, f.errorf(0, "this state is encrypted; import what `tofu state pull` prints")
	case state.Plan != nil:
		return nil, f.errorf(0, "this is a plan, not a state; %s", pullAdvice)
	case err == nil && strings.HasPrefix(state.FormatVersion, "0."), err == nil && strings.HasPrefix(state.FormatVersion, "1."):
		return state, nil
	case err != nil || state.Version == nil:
		return nil, f.errorf(0, "this is neither a Terraform state nor version 1 of `terraform show -json`; %s", pullAdvice)
	case *state.Version != 4:
		return nil, f.errorf(0, "this state has version %d, and aclctl reads version 4; with Terraform 0.12 or later, %s", *state.Version, pullAdvice)
	}
	return state, nil
}

func (s *stateFile) instances() []instance {
	all := s.Values.Root.instances()
	for _, r := range s.Resources {
		for _, i := range r.Instances {
			in := newInstance(r.Module, r.Mode, r.Type, r.Name, i.Key)
			in.provider, in.attributes = r.Provider, i.Attributes
			in.tainted, in.deposed, in.sensitive = i.Status == "tainted", i.Deposed != "", len(i.Sensitive) > 0
			all = append(all, in)
		}
	}
	slices.SortStableFunc(all, func(a, b instance) int { return strings.Compare(a.address, b.address) })
	return all
}

var jsonTrue = regexp.MustCompile(`[:,\[]\s*true\s*[,\]}]`)

func (m shownModule) instances() []instance {
	var all []instance
	for _, r := range m.Resources {
		in := newInstance(m.Address, r.Mode, r.Type, r.Name, r.Index)
		in.attributes = r.Values
		in.tainted, in.deposed, in.sensitive = r.Tainted, r.Deposed != "", jsonTrue.Match(r.Sensitive)
		all = append(all, in)
	}
	for _, child := range m.Children {
		all = append(all, child.instances()...)
	}
	return all
}

const hclName = `[\pL\p{Nl}_][\pL\p{Nl}\p{Nd}\p{Mn}\p{Mc}\p{Pc}-]*`

var (
	moduleKey    = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]`)
	blockAddress = regexp.MustCompile(`^(module\.` + hclName + `\.)*` + hclName + `\.` + hclName + `$`)
)

func newInstance(module, mode, typ, name string, key json.RawMessage) instance {
	in := instance{address: typ + "." + name, typ: typ, data: mode != "managed"}
	if module != "" {
		in.address = module + "." + in.address
	}
	if block := moduleKey.ReplaceAllString(in.address, ""); blockAddress.MatchString(block) {
		in.block = block
	}
	var text string
	var number int
	switch {
	case string(key) == "null":
	case json.Unmarshal(key, &text) == nil:
		in.address += "[" + strconv.Quote(text) + "]"
	case json.Unmarshal(key, &number) == nil:
		in.address += "[" + strconv.Itoa(number) + "]"
	}
	return in
}
