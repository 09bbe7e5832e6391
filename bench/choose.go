package bench

import (
	"fmt"
	"strings"

	"allocbench/internal/settings"
)

// choose returns the choice that word is, in any letter case.
func choose(what, word string, choices ...string) (string, error) {
	for _, choice := range choices {
		if strings.EqualFold(word, choice) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("unknown %s %.80q; %s", what, word, settings.Hint(word, choices))
}

// chooseEach applies [choose] to a list, whose items may themselves be separated by commas.
func chooseEach(what string, words []string, choices ...string) ([]string, error) {
	var chosen []string
	for word := range strings.FieldsFuncSeq(strings.Join(words, ","), func(r rune) bool { return r == ',' }) {
		choice, err := choose(what, strings.TrimSpace(word), choices...)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, choice)
	}
	return distinct(chosen), nil
}

// distinct returns items in order, without repeats.
func distinct[T comparable](items []T) []T {
	var kept []T
	seen := map[T]bool{}
	for _, item := range items {
		if !seen[item] {
			seen[item], kept = true, append(kept, item)
		}
	}
	return kept
}
