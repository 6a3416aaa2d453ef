package spec

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

var separators = strings.NewReplacer(" ", "_", "-", "_")

// plain drops the differences of case and separator from a word.
func plain(word string) string { return separators.Replace(strings.ToLower(word)) }

// nearest gives the known word that a typo most likely means, or "".
func nearest(word string, known []string) string {
	word = plain(word)
	best, least := "", max(2, len(word)/3)+1
	for _, candidate := range known {
		if len(word) > len(candidate)+least {
			continue
		}
		if d := levenshtein.ComputeDistance(word, plain(candidate)); d < min(least, len(candidate)) {
			best, least = candidate, d
		}
	}
	return best
}

// Suggest gives the mend for an unknown word: the nearest known one, or a list.
func Suggest(word string, known []string) string {
	const most = 30
	switch best := nearest(word, known); {
	case best != "":
		return "did you mean " + best + "?"
	case len(known) == 0:
		return "none is defined"
	case len(known) > most:
		return "use one of " + strings.Join(known[:most], ", ") + ", …"
	}
	return "use one of " + strings.Join(known, ", ")
}
