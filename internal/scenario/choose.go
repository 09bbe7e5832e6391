package scenario

import (
	"fmt"
	"strings"

	"allocbench/internal/settings"
)

// Choose returns the choice that word is, in any letter case.
func Choose(what, word string, choices ...string) (string, error) {
	for _, choice := range choices {
		if strings.EqualFold(word, choice) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("unknown %s %.80q; %s", what, word, settings.Hint(word, choices))
}

// ChooseEach applies [Choose] to a list, whose items may themselves be separated by commas.
func ChooseEach(what string, words []string, choices ...string) ([]string, error) {
	var chosen []string
	for word := range strings.FieldsFuncSeq(strings.Join(words, ","), func(r rune) bool { return r == ',' }) {
		choice, err := Choose(what, strings.TrimSpace(word), choices...)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, choice)
	}
	return Distinct(chosen), nil
}

// Distinct returns items in order, without repeats.
func Distinct[T comparable](items []T) []T {
	var kept []T
	seen := map[T]bool{}
	for _, item := range items {
		if !seen[item] {
			seen[item], kept = true, append(kept, item)
		}
	}
	return kept
}
