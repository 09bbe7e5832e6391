package jsonfile_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"allocbench/internal/input"
	"allocbench/internal/jsonfile"
)

// FuzzParse checks that a file is either bad input, or that each value knows its offset, from which
// messages get their lines.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"\n {\"a\" : [1, {\"b\": \"\\u00e9\"}, []], \"c\": null}", " [ true , -1e3 ]", `{"a":1,}`, `""`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		top, err := jsonfile.Parse("f.json", []byte(text))
		if err != nil && !input.IsError(err) {
			t.Fatalf("not an input error: %v", err)
		}
		for values := []gjson.Result{top}; len(values) > 0; values = values[1:] {
			value := values[0]
			if !strings.HasPrefix(text[value.Index:], value.Raw) {
				t.Fatalf("%s is not at offset %d", value.Raw, value.Index)
			}
			if value.IsArray() {
				values = append(values, jsonfile.List(value)...)
			} else if value.IsObject() {
				for key, member := range value.ForEach {
					values = append(values, key, member)
				}
			}
		}
	})
}
