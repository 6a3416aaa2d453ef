package render

import (
	"math"

	"github.com/fatih/color"
)

// A Style says how text is shown.
type Style struct {
	Color bool
	// All lists in full what is otherwise shortened.
	All bool
}

func (s Style) paint(attribute color.Attribute, text string) string {
	if !s.Color {
		return text
	}
	c := color.New(attribute)
	c.EnableColor()
	return c.Sprint(text)
}

// limit is how many of a long list to show.
func (s Style) limit(usual int) int {
	if s.All {
		return math.MaxInt
	}
	return usual
}

var signColors = map[string]color.Attribute{"+": color.FgGreen, "-": color.FgRed, "~": color.FgYellow, "?": color.FgCyan}
