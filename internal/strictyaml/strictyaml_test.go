package strictyaml_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"allocbench/internal/input"
	"allocbench/internal/strictyaml"
)

// sample has a field of every kind.
type sample struct {
	Name     string         `yaml:"name"`
	On       *bool          `yaml:"on"`
	Ratio    float64        `yaml:"ratio"`
	Counts   []int32        `yaml:"counts" range:"1,100"`
	Amounts  map[string]int `yaml:"amounts"`
	Entries  entries        `yaml:"entries"`
	Children []sample       `yaml:"children"`
}

type entries []string

func (e *entries) AddEntry(key string, values []string, _ input.Place) {
	*e = append(*e, key+"="+strings.Join(values, "|"))
}

const everyKind = `name: " top "
on: Yes
counts: 010
entries: {b: " x", a: [1, 2]}
children:
  - &first {ratio: 1.5, amounts: {gpu: 1_000}}
  - {<<: *first, ratio: 2}
---
`

func TestDecode(t *testing.T) {
	var got sample
	if err := strictyaml.Decode("f", []byte(everyKind), &got); err != nil {
		t.Fatal(err)
	}
	gpus := map[string]int{"gpu": 1000}
	want := sample{
		Name: "top", On: new(true), Counts: []int32{10}, Entries: entries{"b= x", "a=1|2"},
		Children: []sample{{Ratio: 1.5, Amounts: gpus}, {Ratio: 2, Amounts: gpus}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

var refusals = map[string]string{
	"name: a\nnme: b":             `f:2: unknown key "nme"; did you mean name?`,
	"name: a\nname: b":            `f:2: "name" is already given on line 1`,
	"counts: [1, 101]":            "f:1: counts: 101 is out of range",
	"counts: 1.5":                 "not a whole number",
	"ratio:":                      "has no value",
	"&a {children: *a}":           "nested more than",
	"name: a\n---\n---\nratio: 1": "f:3: a second YAML document",
}

func TestRefusals(t *testing.T) {
	for text, want := range refusals {
		if err := strictyaml.Decode("f", []byte(text), new(sample)); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

// FuzzDecode checks that a text, as a file or as a flag, is either bad input or gives values in range.
func FuzzDecode(f *testing.F) {
	f.Add(everyKind)
	f.Add("1, 2")
	for text := range refusals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var decoded, set sample
		for got, err := range map[*sample]error{
			&decoded: strictyaml.Decode("f", []byte(text), &decoded),
			&set:     strictyaml.Set(&set, "counts", text, input.Place{}),
		} {
			if err != nil && !input.IsError(err) {
				t.Fatalf("not an input error: %v", err)
			}
			for _, count := range got.Counts {
				if err == nil && (count < 1 || count > 100) {
					t.Fatalf("accepted %d", count)
				}
			}
		}
	})
}
