package input

import (
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"sync"
)

// Files reads each path once, so that every part of a run sees the same content, even that of a pipe or
// of a file that is replaced meanwhile. Any goroutine may call it. A nil Files remembers nothing.
type Files struct{ small, large, other sync.Map }

// ReadFile is [ReadFile]. Callers share the bytes, so none may change them.
func (f *Files) ReadFile(path string, limit int64) ([]byte, error) {
	read := func() ([]byte, error) { return ReadFile(path, limit) }
	if f == nil {
		return read()
	}
	return once(&f.small, path, read)
}

// Copy opens a file that is read as a stream, many times over.
func (f *Files) Copy(path string) (*Copy, error) {
	open := func() (*Copy, error) {
		source, err := os.Open(path)
		if err != nil {
			return nil, FileError(path, err)
		}
		return &Copy{Path: path, source: source}, nil
	}
	if f == nil {
		return open()
	}
	return once(&f.large, path, open)
}

// Once returns what read first gave for a key, for input that is more than one file.
func Once[T any](f *Files, key string, read func() (T, error)) (T, error) {
	if f == nil {
		return read()
	}
	return once(&f.other, key, read)
}

func once[T any](done *sync.Map, path string, read func() (T, error)) (T, error) {
	first, _ := done.LoadOrStore(path, sync.OnceValues(read))
	return first.(func() (T, error))()
}

// copyInMemory is how much of a Copy stays in memory.
const copyInMemory = 8 << 20

// Copy is a private copy of a file, made as far as anyone has read. What does not fit in memory is in a
// temporary file, which goes when the Copy is collected or the process ends.
type Copy struct {
	Path string

	mutex  sync.Mutex
	source *os.File
	err    error // why the source gives no more
	size   int64
	head   []byte
	tail   *os.File
}

// Text reads the file from its start, as [ReadFile] would.
func (c *Copy) Text() (io.Reader, error) {
	text, err := unzipped(io.NewSectionReader(c, 0, math.MaxInt64))
	if err != nil {
		return nil, FileError(c.Path, err)
	}
	return text, nil
}

// ReadAt implements [io.ReaderAt].
func (c *Copy) ReadAt(p []byte, offset int64) (n int, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.err == nil && c.size < offset+int64(len(p)) {
		if _, c.err = io.CopyN((*copyWriter)(c), c.source, 1<<20); c.err != nil {
			c.source.Close()
		}
	}
	if offset < int64(len(c.head)) {
		n = copy(p, c.head[offset:])
	}
	if n < len(p) && c.tail != nil {
		more, err := c.tail.ReadAt(p[n:], offset+int64(n-len(c.head)))
		if n += more; err != nil && err != io.EOF {
			return n, err
		}
	}
	if n < len(p) {
		return n, c.err
	}
	return n, nil
}

type copyWriter Copy

func (c *copyWriter) Write(p []byte) (n int, err error) {
	if c.tail == nil && len(c.head)+len(p) <= copyInMemory {
		c.head, c.size = append(c.head, p...), c.size+int64(len(p))
		return len(p), nil
	}
	if c.tail == nil {
		c.tail, err = temporaryFile(c)
	}
	if err == nil {
		n, err = c.tail.Write(p)
	}
	if c.size += int64(n); err != nil {
		return n, fmt.Errorf("cannot keep a copy in %s (%s); set TMPDIR to a folder with room", os.TempDir(), err.Error())
	}
	return n, nil
}

// temporaryFile returns a file that has no name. Windows removes no open file, so there it lasts as long as its owner.
func temporaryFile(owner *copyWriter) (*os.File, error) {
	file, err := os.CreateTemp("", "benchrun-input-")
	if err == nil && os.Remove(file.Name()) != nil {
		runtime.AddCleanup(owner, func(file *os.File) {
			file.Close()
			os.Remove(file.Name())
		}, file)
	}
	return file, err
}
