package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns r without its byte order mark, as UTF-8 if the mark said UTF-16.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// unzipped is [Text] for a file that may be gzipped.
func unzipped(file io.Reader) (io.Reader, error) {
	r := bufio.NewReader(file)
	if head, _ := r.Peek(2); string(head) != "\x1f\x8b" { // a failure shows again on the first read
		return Text(r), nil
	}
	plain, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	return Text(plain), nil
}

// ReadFile reads a text file of at most limit bytes. It may be gzipped, or a pipe.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, FileError(path, err)
	}
	defer file.Close()
	text, err := unzipped(file)
	if err != nil {
		return nil, FileError(path, err)
	}
	data, err := io.ReadAll(io.LimitReader(text, limit+1))
	if err != nil {
		return nil, FileError(path, err)
	}
	if int64(len(data)) > limit {
		return nil, Place{File: path}.Errorf("larger than the limit of %d MB for this kind of file", limit>>20)
	}
	return data, nil
}

// FileError reports that path could not be opened or read, naming it once.
func FileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the compressed data is cut short")
	}
	return Place{File: path}.Errorf("%w", err)
}

// WithLF returns data with each line ending in LF, whether it ended in that, in CR or in both.
func WithLF(data []byte) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
}

// LineAt returns the line, counted from 1, that holds the byte at offset.
func LineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:max(0, min(offset, int64(len(data))))], []byte("\n"))
}
