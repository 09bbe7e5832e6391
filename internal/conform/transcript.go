package conform

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"allocbench/internal/input"
	"allocbench/internal/jsonfile"
	"allocbench/internal/outdir"
)

const (
	maxTranscriptBytes = 16 << 20
	lineWidth          = 130
)

// Transcript is a case with what a real ResourceManager made of it.
type Transcript struct {
	Case
	Outcome
}

// Read loads a transcript and checks that it can be replayed.
func Read(path string) (Transcript, error) {
	data, err := input.ReadFile(path, maxTranscriptBytes)
	if err != nil {
		return Transcript{}, err
	}
	return parse(path, data)
}

func parse(path string, data []byte) (t Transcript, err error) {
	top, err := jsonfile.Parse(path, data)
	if err != nil {
		return t, err
	}
	at := func(offset int) input.Place { return input.Place{File: path, Line: input.LineAt(data, int64(offset))} }
	if key, found := repeatedKey(top, 3); found {
		return t, at(key.Index).Errorf("%.80q is given twice", key.Str)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&t); err != nil {
		offset, err := locate(data, err)
		return t, at(offset).Errorf("%w", err)
	}
	if fault := t.check(); fault != nil {
		return t, at(gjson.GetBytes(data, fault.path).Index).Errorf("%w", fault.error)
	}
	if _, err := newModel(t.Case); err != nil {
		return t, at(gjson.GetBytes(data, "config").Index).Errorf("%v", err)
	}
	t.sort()
	return t, nil
}

// repeatedKey finds a key that the decoder would silently let override an earlier one.
func repeatedKey(value gjson.Result, depth int) (repeat gjson.Result, found bool) {
	if depth == 0 || value.Type != gjson.JSON {
		return repeat, false
	}
	seen := map[string]bool{}
	for key, item := range value.ForEach {
		if value.IsObject() && seen[key.Str] {
			return key, true
		}
		seen[key.Str] = true
		if repeat, found = repeatedKey(item, depth-1); found {
			break
		}
	}
	return repeat, found
}

// locate returns where the decoder's error lies, and the error in a transcript's own terms.
func locate(data []byte, err error) (int, error) {
	if row, ok := errors.AsType[*rowError](err); ok {
		return bytes.Index(data, []byte(row.row)), err
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return 0, errors.New("a transcript is one JSON object")
		}
		return int(wrong.Offset) - 1, fmt.Errorf("%s cannot be this %s", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], wrong.Value)
	}
	quoted := strings.TrimPrefix(err.Error(), "json: unknown field ")
	name, _ := strconv.Unquote(quoted)
	return bytes.Index(data, []byte(quoted)), fmt.Errorf("a transcript has no field %.80q", name)
}

// Save writes the transcript to a file of its name in a folder, and returns the path.
func (t Transcript) Save(folder string) (string, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	path := filepath.Join(folder, t.Name+".json")
	return path, outdir.WriteFile(path, func(w io.Writer) error {
		_, err := w.Write(t.format())
		return err
	})
}

// format lays the JSON out for reading: a setting or a step to a line, and grants in rows.
func (t Transcript) format() []byte {
	var fields []string
	for key, value := range gjson.Parse(compactJSON(t)).ForEach {
		fields = append(fields, "  "+key.Raw+": "+layOut(value))
	}
	return []byte("{\n" + strings.Join(fields, ",\n") + "\n}\n")
}

func layOut(value gjson.Result) string {
	if value.Type != gjson.JSON || len(value.Raw) < lineWidth/2 {
		return value.Raw
	}
	var lines []string
	if items := value.Map(); value.IsObject() {
		for _, key := range slices.Sorted(maps.Keys(items)) {
			lines = append(lines, compactJSON(key)+": "+items[key].Raw)
		}
		return "{\n    " + strings.Join(lines, ",\n    ") + "\n  }"
	}
	for _, item := range value.Array() {
		if last := len(lines) - 1; item.IsArray() && last >= 0 && len(lines[last])+len(item.Raw) < lineWidth {
			lines[last] += ", " + item.Raw
		} else {
			lines = append(lines, item.Raw)
		}
	}
	return "[\n    " + strings.Join(lines, ",\n    ") + "\n  ]"
}

func compactJSON(value any) string {
	text, _ := json.Marshal(value) // it fails only on types that JSON cannot hold
	return string(text)
}
