package xmltree

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"allocbench/internal/input"
)

func TestParse(t *testing.T) {
	const document = "<?xml version='1.0' encoding='ISO-8859-1'?>\r\n<a xmlns:x='urn:x'>\r\n<x:b k='v'>caf\xe9<!-- -->&amp;<![CDATA[<]]></x:b></a>"
	root, err := Parse("f.xml", []byte(document))
	if err != nil {
		t.Fatal(err)
	}
	want := &Element{Name: "b", Attrs: map[string]string{"k": "v"}, Text: "café&<", Place: input.Place{File: "f.xml", Line: 3}}
	if diff := cmp.Diff(want, root.Child("b")); diff != "" {
		t.Error(diff)
	}
}

func TestRefusalsGiveTheLineAndQuoteNoText(t *testing.T) {
	for document, want := range map[string]string{
		"":                               "f.xml:1: no XML element",
		"<a>\n<b/>\n</a":                 "f.xml:3: malformed XML: the file ends before the element opened on line 1",
		"<a>\npass&hunter2;</a>":         "f.xml:2: malformed XML: an &",
		"<a>\npass<hunter2>\n</a>":       "f.xml:3: malformed XML: this end tag does not match the element opened on line 2",
		"<a>pass<hunter2</a>":            "f.xml:1: malformed XML: a broken tag",
		"<a/>\n<a/>":                     "f.xml:2: malformed XML: a second root",
		"<a/>\n\nhunter2":                "f.xml:3: malformed XML: text outside",
		"<a>\xe9</a>":                    "not UTF-8",
		`<!DOCTYPE a [<!ENTITY e "x">]>`: "entities are not expanded",
		strings.Repeat("<a>", 1000):      "nested deeper",

		strings.Repeat("<?xml version='1.0' encoding='latin1'?>", 2) + "<a/>": "a second <?xml declaration",
	} {
		_, err := Parse("f.xml", []byte(document))
		if !input.IsError(err) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Parse(%.40q) = %v, want %q", document, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`<?xml version="1.0" encoding="latin1"?><!DOCTYPE a><a b="c"><d>e</d></a>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if root, err := Parse("f.xml", data); root == nil && !input.IsError(err) {
			t.Errorf("no tree, and error %v", err)
		}
	})
}
