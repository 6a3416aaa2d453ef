package render

import (
	"fmt"
	"io"
	"path"
	"strings"

	"aclctl/pkg/acl"
)

var (
	messageEscapes  = strings.NewReplacer("%", "%25")
	propertyEscapes = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// Annotations writes the findings that have a line as GitHub Actions commands.
// Dir is the working directory, from the root of the repository.
func Annotations(w io.Writer, dir string, findings acl.Findings) {
	for _, f := range findings {
		if f.Line == 0 {
			continue
		}
		file := propertyEscapes.Replace(Safe(path.Join(dir, f.File)))
		line := f.Line
		f.Pos = acl.Pos{}
		fmt.Fprintf(w, "::error file=%s,line=%d::%s\n", file, line, messageEscapes.Replace(Safe(f.String())))
	}
}
