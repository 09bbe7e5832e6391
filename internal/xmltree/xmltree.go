// Package xmltree parses a small XML file into a tree of elements that know their lines.
package xmltree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"allocbench/internal/input"
)

// Limits on a document. A configuration of 2,000 queues is about 2 MB and 4 levels deep.
const (
	MaxSize  = 64 << 20
	MaxDepth = 200
)

// Element is one XML element.
type Element struct {
	Name     string            // without its prefix
	Attrs    map[string]string // by name, without prefixes; nil if there are none
	Text     string            // the element's own text and CDATA, joined and not trimmed
	Children []*Element
	Place    input.Place // the line on which the start tag begins
}

// Child returns the last child called name, or nil.
func (e *Element) Child(name string) *Element {
	for i := len(e.Children) - 1; i >= 0; i-- {
		if e.Children[i].Name == name {
			return e.Children[i]
		}
	}
	return nil
}

// Parse returns the root element of data, as read by [input.ReadFile] from path. Documents that
// declare entities are refused. Errors are [input.Error]s and never quote the document's text,
// which may be a password.
func Parse(path string, data []byte) (*Element, error) {
	p := parser{path: path, decoder: xml.NewDecoder(bytes.NewReader(data))}
	p.decoder.CharsetReader = p.convert
	for {
		at := p.place()
		token, err := p.decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && p.root != nil:
			return p.root, nil
		case errors.Is(err, io.EOF):
			return nil, at.Errorf("no XML element in the file")
		case err != nil:
			return nil, p.place().Errorf("malformed XML: %s", p.describe(err, data))
		}
		if err := p.accept(token, at); err != nil {
			return nil, err
		}
	}
}

type parser struct {
	path      string
	decoder   *xml.Decoder
	root      *Element
	open      []openElement
	converted bool // an encoding has been declared
}

type openElement struct {
	*Element
	text []byte
}

// convert follows a declared encoding. The decoder would follow any number of them, and each can
// double the text.
func (p *parser) convert(label string, r io.Reader) (io.Reader, error) {
	if p.converted {
		return nil, errors.New("a second <?xml declaration; keep only the first")
	}
	p.converted = true
	if strings.HasPrefix(strings.ToLower(label), "utf-16") {
		return r, nil // input.ReadFile has already followed the byte order mark
	}
	return charset.NewReaderLabel(label, r)
}

func (p *parser) place() input.Place {
	line, _ := p.decoder.InputPos()
	return input.Place{File: p.path, Line: line}
}

func (p *parser) accept(token xml.Token, at input.Place) error {
	last := len(p.open) - 1
	switch token := token.(type) {
	case xml.StartElement:
		return p.start(token, at)
	case xml.EndElement:
		p.open[last].Text = string(p.open[last].text)
		p.open = p.open[:last]
	case xml.CharData:
		if last >= 0 {
			p.open[last].text = append(p.open[last].text, token...)
		} else if text := bytes.TrimLeft(token, " \t\r\n\ufeff"); len(text) > 0 {
			at.Line += bytes.Count(token[:len(token)-len(text)], []byte("\n"))
			return at.Errorf("malformed XML: text outside the root element")
		}
	case xml.Directive:
		if bytes.Contains(token, []byte("<!ENTITY")) {
			return at.Errorf("XML entities are not expanded; write their text in place, or use xi:include for a file")
		}
	}
	return nil
}

func (p *parser) start(token xml.StartElement, at input.Place) error {
	element := &Element{Name: token.Name.Local, Place: at}
	if len(token.Attr) > 0 {
		element.Attrs = make(map[string]string, len(token.Attr))
		for _, attr := range token.Attr {
			element.Attrs[attr.Name.Local] = attr.Value
		}
	}
	switch depth := len(p.open); {
	case depth >= MaxDepth:
		return at.Errorf("elements are nested deeper than the limit of %d", MaxDepth)
	case depth > 0:
		parent := p.open[depth-1]
		parent.Children = append(parent.Children, element)
	case p.root != nil:
		return at.Errorf("malformed XML: a second root element, after <%s> of line %d has ended", p.root.Name, p.root.Place.Line)
	default:
		p.root = element
	}
	p.open = append(p.open, openElement{Element: element})
	return nil
}

// describe words a decoding error afresh wherever the decoder's message would quote the document:
// a password with an unescaped & or < is a common cause.
func (p *parser) describe(err error, data []byte) string {
	syntax, ok := errors.AsType[*xml.SyntaxError](err)
	if !ok {
		return strings.TrimPrefix(err.Error(), "xml: ")
	}
	has := func(part string) bool { return strings.Contains(syntax.Msg, part) }
	switch {
	case has("unexpected EOF") && len(p.open) > 0:
		return fmt.Sprintf("the file ends before the element opened on line %d is closed; look for a missing > or end tag", p.innermostLine())
	case has("unexpected EOF"):
		return "the file ends inside a tag or comment"
	case has("entity"):
		return "an & that starts no standard entity; write it as &amp;"
	case has("closed by"):
		return fmt.Sprintf("this end tag does not match the element opened on line %d", p.innermostLine())
	case has("UTF-8") && !utf8.Valid(data):
		return "bytes that are not UTF-8; save the file as UTF-8, or declare its encoding"
	case has("comment"):
		return `"--" inside a comment`
	default:
		return "a broken tag or an illegal character; a < in text must be written as &lt;"
	}
}

func (p *parser) innermostLine() int {
	if len(p.open) == 0 {
		return 1
	}
	return p.open[len(p.open)-1].Place.Line
}
