package record

import (
	"encoding/json"
	"fmt"
	"io"

	"aclctl/pkg/acl"
	"aclctl/pkg/reconcile/plan"
)

const planType = "saved plan"

// WritePlan saves a plan's changes, with the state that each was planned from.
func WritePlan(w io.Writer, p *plan.Plan) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(encode(planType, p))
}

// ReadPlan reads what WritePlan wrote. Its services are not open.
func ReadPlan(r io.Reader, drivers acl.Drivers) (*plan.Plan, error) {
	var doc document
	if err := json.NewDecoder(r).Decode(&doc); err != nil {
		return nil, fmt.Errorf("this is not a whole saved plan (%w); make one with `plan --out`", err)
	}
	return doc.decode(planType, drivers)
}
