package spec

import (
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// The estimate must refuse no file within the limit, and spare the parser those well above it.
func TestCountTokensFollowsTheParser(t *testing.T) {
	for _, item := range []string{
		"- table: a.b.c\n  grants:\n    analysts:\n      - SELECT\n",
		"- table: a.b.c\r\n  grants:\r\n    'a: b': [SELECT, MODIFY]  # x, y: z\r\n",
		"- {role: A, members: [user:ANN, \"role:B\"]}\n",
		"- deny: a-b\n  description: read - only\n",
		"- a:\n",
	} {
		text := []byte(strings.Repeat(item, 100))
		var document yaml.Node
		if err := yaml.Unmarshal(text, &document); err != nil {
			t.Fatal(err)
		}
		if got, want := countTokens(text), (sizer{}).of(document.Content[0])-1; got != want {
			t.Errorf("%q has %d nodes, not %d", item, want, got)
		}
	}
}
