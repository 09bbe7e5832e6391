package input

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns r without its byte order mark, as UTF-8 if the mark said UTF-16.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadFile reads a text file of at most limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, FileError(path, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(Text(file), limit+1))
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
