package record

import (
	"encoding/json"
	"errors"
	"io"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

// WritePlan saves a plan's changes, with the state that each was planned from.
func WritePlan(w io.Writer, p *plan.Plan) error {
	sealed, err := seal(planType, encode(p))
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(sealed)
}

// ReadPlan reads what WritePlan wrote. Its services are not open.
func ReadPlan(r io.Reader, drivers acl.Drivers) (*plan.Plan, error) {
	decoder := json.NewDecoder(r)
	doc, err := open(decoder, planType)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, damaged(errors.New("text follows the plan"))
	}
	return doc.decode(drivers)
}
