package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"allocbench/internal/input"
	"allocbench/internal/outdir"
)

// MaxFileSize is the largest results.json that Load reads.
const MaxFileSize = 1 << 30

// Save writes the run to dir as results.json. It replaces a file that is there.
func (r *Run) Save(dir string) error {
	return outdir.WriteFile(filepath.Join(dir, outdir.ResultsName), r.writeJSON)
}

// Load reads a stored run from its folder, or from the JSON file itself.
func Load(path string) (*Run, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, outdir.ResultsName)
	}
	// ReadFile would refuse it too, but only after reading up to the limit.
	if info, err := os.Stat(path); err == nil && info.Size() > MaxFileSize {
		return nil, input.Place{File: path}.Errorf("larger than the limit of %d MB for results", MaxFileSize>>20)
	}
	data, err := input.ReadFile(path, MaxFileSize)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

const notResults = "not a run's results; pass the folder that a run wrote, or its " + outdir.ResultsName

func parse(path string, data []byte) (*Run, error) {
	place := input.Place{File: path}
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return nil, place.Errorf(notResults)
	}
	// A mistyped field does not stop Unmarshal, so the format is known even if the shape has changed.
	var run Run
	err := json.Unmarshal(data, &run)
	if run.Format > FormatVersion {
		return nil, place.Errorf("has format %d, and this benchrun reads up to format %d; use a newer benchrun", run.Format, FormatVersion)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		place.Line = input.LineAt(data, syntax.Offset)
		return nil, place.Errorf("damaged or cut short: %w", err)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		place.Line = input.LineAt(data, mistyped.Offset)
		return nil, place.Errorf("%s cannot be a JSON %s", strings.ReplaceAll(mistyped.Field, "Summary.", ""), mistyped.Value)
	}
	if err != nil {
		return nil, place.Errorf("%w", err)
	}
	if run.Format < 1 {
		return nil, place.Errorf(`has no "format": ` + notResults)
	}
	if figure, found := absurdFigure(reflect.ValueOf(run)); found {
		return nil, place.Errorf("damaged: no run records a figure such as %g", figure)
	}
	for i := range run.Cells {
		run.Cells[i].Summarize()
	}
	return &run, nil
}

// absurdFigure finds a number so large or small that sums and ratios of it would overflow.
func absurdFigure(value reflect.Value) (figure float64, found bool) {
	switch value.Kind() {
	case reflect.Float64:
		size := math.Abs(value.Float())
		return value.Float(), size > 1e18 || size > 0 && size < 1e-60
	case reflect.Pointer:
		return absurdFigure(value.Elem())
	case reflect.Slice:
		for i := 0; i < value.Len() && !found; i++ {
			figure, found = absurdFigure(value.Index(i))
		}
	case reflect.Struct:
		for i := 0; i < value.NumField() && !found; i++ {
			figure, found = absurdFigure(value.Field(i))
		}
	}
	return figure, found
}
