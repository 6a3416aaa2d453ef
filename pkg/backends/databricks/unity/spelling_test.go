package unity_test

import (
	"strings"
	"testing"

	"aclctl/pkg/backends/databricks/login"
	"aclctl/pkg/backends/databricks/unity"
)

func TestBadNamesSayWhatToWrite(t *testing.T) {
	driver := unity.Driver(new(login.Pool))
	for ref, want := range map[string]string{
		"metastore:main":                      "metastore: current",
		"table:shop.*":                        "CATALOG.SCHEMA.NAME",
		"catalog:shop.sales":                  "write CATALOG",
		"schema:shop.":                        "empty part",
		"schema:shop.sales shop":              "has a space",
		"connection:a/b":                      "slash",
		"connection:..":                       "no name",
		"catalog:" + strings.Repeat("é", 256): "255",
	} {
		part := partOf(ref)
		_, err := driver.Kind(part.Kind).Fold(part.Name)
		says(t, err, want)
	}
}

func TestPrincipalsLoseTheirTypeAndRecipientsTheirCase(t *testing.T) {
	driver := unity.Driver(new(login.Pool))
	for _, k := range [][3]string{
		{"table", "user:Ann@Example.com", ann},
		{"table", "group:Analysts", "Analysts"},
		{"table", "group:user:admins", "group:user:admins"},
		{"share", "Example_Partner", "example_partner"},
	} {
		got, err := driver.Kind(k[0]).Lists[0].Subject(k[1])
		must(t, err)
		equal(t, got, k[2])
	}
}
