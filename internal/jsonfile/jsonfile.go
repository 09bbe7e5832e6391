// Package jsonfile opens users' JSON documents for reading with gjson.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/tidwall/gjson"

	"allocbench/internal/input"
)

// Parse checks data, as read by [input.ReadFile] from path, and returns its top value. Each value's
// Index is its offset in data. Nesting past 10,000 levels is refused, and errors quote no text.
func Parse(path string, data []byte) (gjson.Result, error) {
	if json.Valid(data) {
		return gjson.ParseBytes(data), nil
	}
	at := input.Place{File: path}
	if bytes.HasPrefix(data, []byte("HTTP/")) {
		return gjson.Result{}, at.Errorf(input.HTTPHeaders)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		at.Line = input.LineAt(data, syntax.Offset-1)
	}
	return gjson.Result{}, at.Errorf("malformed JSON; look here for a comment, a stray or missing comma, quote or bracket, or a file cut short")
}

// List returns the items of a list that Hadoop wrote. Depending on the release, a list of one may be
// the bare item, and an empty one absent, null, "" or {}.
func List(value gjson.Result) []gjson.Result {
	switch {
	case value.IsArray():
		var items []gjson.Result
		for _, item := range value.ForEach {
			items = append(items, item)
		}
		return items
	case value.Type == gjson.Null, value.Raw == `""`, value.IsObject() && len(value.Map()) == 0:
		return nil
	}
	return []gjson.Result{value}
}
