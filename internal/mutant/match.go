package mutant

import (
	"fmt"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// lexeme is one token, at an offset in its source.
type lexeme struct {
	text   string
	offset int
	name   bool // an identifier that could be renamed
}

func (l lexeme) end() int { return l.offset + len(l.text) }

// lex returns the tokens of Go source, without comments and line ends.
func lex(source string) (list []lexeme) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(source))
	s.Init(file, []byte(source), nil, 0)
	for {
		switch at, kind, text := s.Scan(); {
		case kind == token.EOF:
			return list
		case text == "":
			list = append(list, lexeme{kind.String(), file.Offset(at), false})
		case text != "\n":
			list = append(list, lexeme{text, file.Offset(at), kind == token.IDENT && types.Universe.Lookup(text) == nil})
		}
	}
}

// match reports whether tokens are pattern with its identifiers consistently renamed. It returns each
// identifier's present name, and how many have changed.
func match(pattern, tokens []lexeme) (names map[string]string, renamed int, ok bool) {
	if !slices.EqualFunc(pattern, tokens, func(p, t lexeme) bool { return p.name && t.name || p.text == t.text }) {
		return nil, 0, false
	}
	names = map[string]string{}
	for i, p := range pattern {
		switch now, seen := names[p.text]; {
		case seen && now != tokens[i].text:
			return nil, 0, false
		case !seen && p.text != tokens[i].text:
			renamed++
		}
		names[p.text] = tokens[i].text
	}
	return names, renamed, true
}

// rewrite replaces old in whichever file has it with the fewest identifiers renamed, and renames them
// in the replacement too. It fails unless one place is nearer than all others.
func rewrite(files map[string]string, old, replacement string) (changed string, err error) {
	pattern := lex(old)
	var place []lexeme
	var names map[string]string
	fewest, places := len(pattern)+1, 0
	for path, source := range files {
		for tokens := lex(source); len(tokens) >= len(pattern); tokens = tokens[1:] {
			switch found, renamed, ok := match(pattern, tokens[:len(pattern)]); {
			case ok && renamed < fewest:
				changed, place, names, fewest, places = path, tokens[:len(pattern)], found, renamed, 1
			case ok && renamed == fewest:
				places++
			}
		}
	}
	if places != 1 {
		return "", fmt.Errorf("%q fits %d places equally well, not one", old, places)
	}
	for _, l := range slices.Backward(lex(replacement)) {
		if name, known := names[l.text]; known {
			replacement = replacement[:l.offset] + name + replacement[l.end():]
		}
	}
	source := files[changed]
	files[changed] = strings.Join([]string{source[:place[0].offset], replacement, source[place[len(place)-1].end():]}, " ")
	return changed, nil
}
