package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// format is the version of both files.
const format = 1

// A fileType is the word that a file has under "type".
type fileType string

const (
	planType    fileType = "saved plan"
	receiptType fileType = "receipt"
)

// uses says how a file of each type is made and used.
var uses = map[fileType]string{
	planType:    "`plan --out FILE` makes a saved plan, for `apply --plan FILE`",
	receiptType: "`apply` writes a receipt to .aclctl/receipts/, for `rollback FILE`",
}

const upgrade = "use the release of aclctl that wrote it, or a later one"

// An envelope is what is read of a file before its format is known.
type envelope struct {
	Format   int             `json:"format"`
	Type     fileType        `json:"type"`
	Time     string          `json:"time,omitempty"`
	Checksum string          `json:"checksum"`
	Services json.RawMessage `json:"services"`
	Objects  json.RawMessage `json:"objects"`
}

func seal(t fileType, doc document) (envelope, error) {
	services, servicesErr := json.Marshal(doc.Services)
	objects, objectsErr := json.Marshal(doc.Objects)
	e := envelope{Format: format, Type: t, Services: services, Objects: objects}
	e.Checksum = e.checksum()
	return e, errors.Join(servicesErr, objectsErr)
}

// checksum covers the text as stored, less white space, so that it does not
// depend on how a release would spell the same content.
func (e envelope) checksum() string {
	var text bytes.Buffer
	if errors.Join(json.Compact(&text, e.Services), json.Compact(&text, e.Objects)) != nil {
		return ""
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text.Bytes()))
}

// open reads the next envelope, and gives its content if it is intact.
func open(decoder *json.Decoder, t fileType) (doc document, err error) {
	var e envelope
	err = decoder.Decode(&e)
	_, wrongSyntax := errors.AsType[*json.SyntaxError](err)
	_, wrongShape := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case errors.Is(err, io.EOF):
		return doc, fmt.Errorf("the file is empty; %s", uses[t])
	case errors.Is(err, io.ErrUnexpectedEOF):
		return doc, fmt.Errorf("the file is cut short; %s", uses[t])
	case err != nil && !wrongSyntax && !wrongShape:
		return doc, err
	case uses[e.Type] == "":
		return doc, fmt.Errorf("this is not a %s, or it is damaged; %s", t, uses[t])
	case e.Type != t:
		return doc, fmt.Errorf("this is a %s, not a %s; %s", e.Type, t, uses[e.Type])
	case e.Format > format:
		return doc, fmt.Errorf("this %s has format %d, and this aclctl reads format %d; %s", t, e.Format, format, upgrade)
	case err != nil || e.Format != format || e.Checksum == "" || e.Checksum != e.checksum():
		return doc, damaged(errors.New("its checksum does not match"))
	case errors.Join(json.Unmarshal(e.Services, &doc.Services), json.Unmarshal(e.Objects, &doc.Objects)) != nil:
		return doc, damaged(fmt.Errorf("its content is not that of format %d", format))
	}
	return doc, nil
}

func damaged(err error) error {
	return fmt.Errorf("the file is damaged or was edited (%w); use it as aclctl wrote it", err)
}
