package doc

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// hidden reports whether r would move the cursor, reorder its neighbours or be illegal in XML.
func hidden(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' '
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF
}

// Line returns text as one line that is safe to print: control characters are spelt out, as in \x1b.
func Line(text string) string { return spellOut(text, "") }

// lines is Line for text whose line breaks and tabs are meant.
func lines(text string) string {
	return strings.TrimRight(spellOut(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t"), "\n")
}

func spellOut(text, keep string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if hidden(r) && !strings.ContainsRune(keep, r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Shorten returns Line(text) in at most limit characters. It cuts the middle, because queue paths
// and setting keys differ at their ends.
func Shorten(text string, limit int) string {
	runes := []rune(Line(text))
	if len(runes) <= limit {
		return string(runes)
	}
	head := (limit - 1) / 3
	return string(runes[:head]) + "…" + string(runes[len(runes)-(limit-1-head):])
}

var shellWord = regexp.MustCompile(`^[A-Za-z0-9_@%+:,./-][A-Za-z0-9_@%+=:,./-]*$`)

// Command returns the line that a POSIX shell splits into exactly these arguments.
func Command(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		switch {
		case shellWord.MatchString(arg):
			words[i] = arg
		case Line(arg) == arg:
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		default:
			words[i] = dollarQuote(arg)
		}
	}
	return strings.Join(words, " ")
}

func dollarQuote(arg string) string {
	var out strings.Builder
	for _, b := range []byte(arg) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			fmt.Fprintf(&out, `\%03o`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return "$'" + out.String() + "'"
}
