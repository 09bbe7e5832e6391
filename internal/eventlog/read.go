package eventlog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"allocbench/internal/input"
	"allocbench/internal/settings"
)

// Limits on a log. Events that are skipped, such as SQL plans, may have any length.
const (
	MaxEventSize = 8 << 20
	MaxExecutors = 200_000
)

const bufferSize = 256 << 10

// Read reads a log file in any of Spark's codecs or gzip, or a rolling log's folder. A log that is
// unfinished or cut short gives what it holds.
func Read(path string) (*Log, error) {
	r := newReader(path)
	files, err := parts(r.log)
	if err != nil {
		return nil, err
	}
	for _, name := range files {
		file, err := os.Open(name)
		if err != nil {
			return nil, input.FileError(name, err)
		}
		err = r.readPart(name, file)
		file.Close()
		if errors.Is(err, io.ErrUnexpectedEOF) {
			r.log.CutShort = true
			break
		} else if err != nil {
			return nil, err
		}
	}
	return r.finish()
}

type reader struct {
	log       *Log
	at        input.Place
	hosts     map[string]int
	executors map[string]int // id to position in the log's list
	long      []byte         // an event that is longer than the buffer
}

func newReader(path string) *reader {
	return &reader{
		log:   &Log{Path: path, Settings: settings.New(settings.Version{})},
		hosts: map[string]int{}, executors: map[string]int{},
	}
}

func (r *reader) finish() (*Log, error) {
	if r.log.Started.IsZero() {
		cause := "it is empty, or not a Spark event log"
		if r.log.CutShort || r.log.InProgress || r.at.Line > 1 {
			cause = "its beginning is missing, or it stops too early"
		}
		return nil, input.Place{File: r.log.Path}.Errorf("no SparkListenerApplicationStart event: %s", cause)
	}
	slices.SortStableFunc(r.log.Executors, func(a, b Executor) int { return a.Added.Compare(b.Added) })
	return r.log, nil
}

// readPart returns io.ErrUnexpectedEOF if the data stops in the middle of an event or a block.
func (r *reader) readPart(name string, file io.Reader) error {
	r.at = input.Place{File: name}
	plain, err := Decompress(file)
	if err != nil {
		return input.FileError(name, err)
	}
	defer plain.Close()
	lines := bufio.NewReaderSize(input.Text(plain), bufferSize)
	for {
		r.at.Line++
		if err := r.readEvent(lines); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// readEvent reads one line. It parses only the events that it has a handler for, and messages never
// quote a line.
func (r *reader) readEvent(lines *bufio.Reader) error {
	line, err := lines.ReadSlice('\n')
	head := bytes.TrimSpace(line)
	if len(head) > 0 && head[0] != '{' {
		return r.at.Errorf("not a Spark event log, which has one JSON object on each line")
	}
	handle := handlers[string(eventName(head))]
	if errors.Is(err, bufio.ErrBufferFull) {
		if line, err = r.restOfLine(lines, line, handle != nil); input.IsError(err) {
			return err
		}
	}
	line = bytes.TrimSpace(line)
	// gjson has a check of its own, but deep nesting overflows its stack.
	whole := bytes.HasSuffix(line, []byte("}")) && (handle == nil || json.Valid(line))
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return input.FileError(r.at.File, err)
	case len(head) == 0:
	case !whole && (err != nil || atEnd(lines)):
		return io.ErrUnexpectedEOF
	case !whole:
		return r.at.Errorf("not one whole JSON object; Spark writes each event on one line")
	case handle != nil:
		if err := handle(r, gjson.ParseBytes(line)); err != nil {
			return err
		}
	}
	return err
}

func atEnd(lines *bufio.Reader) bool {
	_, err := lines.Peek(1)
	return err != nil
}

// restOfLine reads to the end of a long line, and returns all of it if keep is set, else its end.
func (r *reader) restOfLine(lines *bufio.Reader, start []byte, keep bool) ([]byte, error) {
	r.long = append(r.long[:0], start...)
	for {
		more, err := lines.ReadSlice('\n')
		if !keep {
			const tail = 16 // holds the closing brace even if only the line's end follows
			r.long = append(r.long[:0], r.long[len(r.long)-tail:]...)
		}
		if r.long = append(r.long, more...); len(r.long) > MaxEventSize {
			return nil, r.at.Errorf("the event is larger than the limit of %d MB", MaxEventSize>>20)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return r.long, err
		}
	}
}

func eventName(line []byte) []byte {
	// As Spark writes it. Tools that rewrite JSON add spaces or move the key.
	if rest, ok := bytes.CutPrefix(line, []byte(`{"Event":"`)); ok {
		name, _, _ := bytes.Cut(rest, []byte(`"`))
		return name
	}
	return []byte(gjson.GetBytes(line, "Event").Str)
}
