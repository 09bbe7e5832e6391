package trace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"

	"allocbench/internal/input"
)

// records reads a file of JSON objects that follow one another, or one array of them.
type records struct {
	file    *input.Copy
	text    *io.LimitedReader // allows one record at a time
	decoder *json.Decoder
	inArray bool
	raw     json.RawMessage
	start   int64 // of the last record
}

func openRecords(file *input.Copy, copyTo io.Writer) (*records, error) {
	text, err := file.Text()
	if err != nil {
		return nil, err
	}
	r := &records{file: file}
	r.text = &io.LimitedReader{R: bufio.NewReaderSize(io.TeeReader(text, copyTo), 1<<16), N: maxRecordBytes}
	r.decoder = json.NewDecoder(r.text)
	var first [1]byte
	if r.decoder.More() {
		_, _ = r.decoder.Buffered().Read(first[:]) // More has buffered it
	}
	if r.inArray = first[0] == '['; r.inArray {
		_, _ = r.decoder.Token()
	}
	return r, nil
}

// next returns the next object, or io.EOF.
func (r *records) next() (gjson.Result, error) {
	r.text.N = maxRecordBytes
	if r.inArray && !r.decoder.More() {
		r.start, r.inArray = r.decoder.InputOffset(), false
		if token, _ := r.decoder.Token(); token != json.Delim(']') {
			return gjson.Result{}, r.errorAt(0, errors.New("the list of records is not closed; the file may be cut short"))
		}
	}
	r.decoder.More() // skips white space, so that the offset is the record's
	err := r.decoder.Decode(&r.raw)
	if err != nil {
		return gjson.Result{}, r.decodeError(err)
	}
	r.start = r.decoder.InputOffset() - int64(len(r.raw))
	record := gjson.ParseBytes(r.raw)
	if !record.IsObject() {
		return record, r.errorAt(0, errors.New("expected a JSON object"))
	}
	return record, nil
}

func (r *records) decodeError(err error) error {
	r.start = r.decoder.InputOffset()
	switch {
	case r.text.N <= 0:
		return r.errorAt(0, fmt.Errorf("this record is larger than the limit of %d MB", maxRecordBytes>>20))
	case errors.Is(err, io.ErrUnexpectedEOF), r.inArray && errors.Is(err, io.EOF):
		return r.errorAt(0, errors.New("the record that starts here is not closed; the file may be cut short"))
	case errors.Is(err, io.EOF):
		return io.EOF
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); !ok {
		return input.FileError(r.file.Path, err)
	}
	// A decoder's own offsets leave out the white space between records, so find the fault again.
	rest, _ := io.ReadAll(r.decoder.Buffered())
	offset := 0
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(rest, &r.raw)); ok && syntax.Error() == err.Error() {
		offset = int(syntax.Offset) - 1
	}
	return r.errorAt(offset, fmt.Errorf("not JSON, plain or gzipped: %w", err))
}

// errorAt reports err at an offset within the last record. Lines are counted only now, by reading
// the file again, so that good files do not pay for it.
func (r *records) errorAt(offset int, err error) error {
	place := input.Place{File: r.file.Path}
	if text, again := r.file.Text(); again == nil {
		var lines lineCounter
		_, _ = io.CopyN(&lines, text, r.start+int64(offset))
		place.Line = 1 + int(lines)
	}
	return place.Errorf("%w", err)
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
