package doc

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

// measure does not follow the locale, so that output is the same everywhere.
var measure = &runewidth.Condition{StrictEmojiNeutral: true}

var (
	// A word keeps the unit that follows it.
	wordPattern = regexp.MustCompile(`[^ ]+(?: (?:[mµ]?s|MB|GB)\b[^ ]*)?`)
	// A long word breaks best after a hyphen, dot, comma or slash that follows a letter.
	segmentPattern = regexp.MustCompile(`.*?\pL[-.,/]|.+`)
)

func words(text string) []string { return wordPattern.FindAllString(text, -1) }

// segments cuts a word into pieces. None is very long, since the time to wrap one grows with the square of its length.
func segments(word string) (pieces []string) {
	const longest = 4096
	for _, piece := range segmentPattern.FindAllString(word, -1) {
		for part := range slices.Chunk([]rune(piece), longest) {
			pieces = append(pieces, string(part))
		}
	}
	return pieces
}

// How finely text may be broken.
const (
	unbroken = iota
	atSpaces
	atPunctuation
	anywhere
)

// narrowest returns the least width that text needs for each way of breaking it.
func narrowest(text string) [anywhere + 1]int {
	const longestWord, widestRune = 32, 2
	widths := [...]int{unbroken: min(measure.StringWidth(text), Width), anywhere: widestRune}
	for _, word := range words(text) {
		widths[atSpaces] = max(widths[atSpaces], min(measure.StringWidth(word), longestWord))
		widths[atPunctuation] = max(widths[atPunctuation], min(widest(segments(word)), longestWord/2))
	}
	return widths
}

// fitColumns chooses widths that add up to at most Width, by the least harmful breaks that will do.
// Figures stay whole, even if the table is then too wide: half of one reads as another number.
func fitColumns(grid [][]string, figures []bool) []int {
	columns := len(grid[0])
	header, body, widths := make([][anywhere + 1]int, columns), make([][anywhere + 1]int, columns), make([]int, columns)
	excess := len(gutter)*(columns-1) - Width
	for column := range columns {
		header[column] = narrowest(grid[0][column])
		for _, row := range grid[1:] {
			for way, width := range narrowest(row[column]) {
				body[column][way] = max(body[column][way], width)
			}
		}
		if figures[column] {
			whole := body[column][unbroken]
			body[column] = [...]int{whole, whole, whole, whole}
		}
		widths[column] = max(header[column][unbroken], body[column][unbroken], 1)
		excess += widths[column]
	}
	for _, way := range []struct{ header, body int }{
		{atSpaces, unbroken}, {atPunctuation, unbroken}, {atPunctuation, atSpaces}, {atPunctuation, atPunctuation}, {anywhere, atPunctuation}, {anywhere, anywhere},
	} {
		for ; excess > 0; excess-- {
			loosest := -1
			for column, width := range widths {
				if width > max(header[column][way.header], body[column][way.body], 1) && (loosest < 0 || width > widths[loosest]) {
					loosest = column
				}
			}
			if loosest < 0 {
				break
			}
			widths[loosest]--
		}
	}
	return widths
}

func widest(texts []string) int {
	width := 0
	for _, text := range texts {
		width = max(width, measure.StringWidth(text))
	}
	return width
}

// wrap breaks text at spaces, and inside any word that is wider than a line.
func wrap(text string, width int) []string {
	if measure.StringWidth(text) <= width {
		return []string{text}
	}
	var wrapped []string
	place := func(separator, piece string) {
		if last := len(wrapped) - 1; last >= 0 && measure.StringWidth(wrapped[last]+separator+piece) <= width {
			wrapped[last] += separator + piece
		} else {
			wrapped = slices.AppendSeq(wrapped, strings.SplitSeq(measure.Wrap(piece, width), "\n"))
		}
	}
	for _, word := range words(text) {
		if measure.StringWidth(word) <= width {
			place(" ", word)
			continue
		}
		separator := " "
		for _, piece := range segments(word) {
			place(separator, piece)
			separator = ""
		}
	}
	return wrapped
}
