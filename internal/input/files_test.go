package input_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"allocbench/internal/input"
)

func zipped(text string) []byte {
	var data bytes.Buffer
	w, _ := gzip.NewWriterLevel(&data, gzip.NoCompression)
	_, _ = io.WriteString(w, text) // into memory
	w.Close()
	return data.Bytes()
}

func pipeOf(t *testing.T, data []byte) string {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("pipes have no path here")
	}
	t.Cleanup(func() { r.Close() })
	go func() {
		_, _ = w.Write(data) // the reader sees any failure
		w.Close()
	}()
	return fmt.Sprint("/dev/fd/", r.Fd())
}

func TestAGzippedPipeReadsTheSameEveryTime(t *testing.T) {
	for _, lines := range []int{3, 1 << 20} { // the second does not stay in memory
		want := strings.Repeat("0123456789\n", lines)
		files, whole, stream := &input.Files{}, pipeOf(t, zipped("\ufeff"+want)), pipeOf(t, zipped("\ufeff"+want))
		for range 2 {
			kept, err := files.Copy(stream)
			if err != nil {
				t.Fatal(err)
			}
			text, err := kept.Text()
			if err != nil {
				t.Fatal(err)
			}
			streamed, streamErr := io.ReadAll(text)
			read, err := files.ReadFile(whole, 64<<20)
			if err := errors.Join(streamErr, err); err != nil || string(streamed) != want || string(read) != want {
				t.Fatalf("%d and %d bytes of %d, %v", len(streamed), len(read), len(want), err)
			}
		}
	}
}

func TestBadGzipIsRefused(t *testing.T) {
	good := zipped(strings.Repeat("x", 2<<20))
	for want, data := range map[string][]byte{"cut short": good[:100], "limit of 1 MB": good, "checksum": append(zipped("x")[:len(zipped("x"))-8], "12345678"...)} {
		path := filepath.Join(t.TempDir(), "f")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := input.ReadFile(path, 1<<20); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestURLsLoseTheirCredentials(t *testing.T) {
	for text, want := range map[string]string{
		"key=https://u:p/w@d@h/p.xml":          "key=https://h/p.xml",
		"wasb://h/p.xml?sig=pw: no such file":  "wasb://h/p.xml: no such file",
		"jdbc:hive2://h/db;password=pw and so": "jdbc:hive2://h/db and so",
		"u:amy@EXAMPLE.COM:etl":                "u:amy@EXAMPLE.COM:etl",
	} {
		if got := input.WithoutCredentials(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
