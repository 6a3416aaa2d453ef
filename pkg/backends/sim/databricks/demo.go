package databricks

// DemoLoader is the application id of the demo's "nightly-loader".
const DemoLoader = "5e1f0ad5-0000-4000-8000-000000000002"

// Demo returns a workspace with the people of a small retail company.
func Demo() *Host {
	h := New()
	for _, name := range []string{"ann", "ben", "cara", "dev", "eli", "fay", "gus"} {
		h.AddUser(name + "@example.com")
	}
	h.AddServicePrincipal(DemoLoader, "nightly-loader")
	h.AddGroup("finance", "fay@example.com")
	h.AddGroup("analysts", "ann@example.com", "ben@example.com", "finance")
	h.AddGroup("data-engineers", "cara@example.com", "dev@example.com")
	h.AddGroup("data-scientists", "eli@example.com")
	h.AddGroup("contractors", "gus@example.com")
	h.AddGroup("platform", "cara@example.com", Admin)

	// The groups of a pilot project, which is set up as in Databricks' own example.
	for _, name := range []string{"data_engineer", "data_scientist", "data_analyst"} {
		h.AddGroup(name)
	}
	h.AddMembers("data_engineer", "dev@example.com")
	h.AddGroup("account_unity_admin", Admin)
	return h
}
