package sealed

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// logPath returns the file that holds all that the process prints.
func (p *Process) logPath() string { return filepath.Join(p.dir, logFile) }

// LogSize returns the offset at which the next line will be logged.
func (p *Process) LogSize() (int64, error) {
	info, err := os.Stat(p.logPath())
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// LogSince returns the whole lines from offset on.
func (p *Process) LogSince(offset int64) ([]byte, error) {
	file, err := os.Open(p.logPath())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.NewSectionReader(file, offset, math.MaxInt64-offset))
	return text[:bytes.LastIndexByte(text, '\n')+1], err
}

// Failure is an error of the ResourceManager's, with where to read more.
type Failure struct {
	Cause error
	Log   string
}

func (f *Failure) Error() string {
	return fmt.Sprintf("the ResourceManager failed: %v; its log is %s", f.Cause, f.Log)
}

func (f *Failure) Unwrap() error { return f.Cause }

// Explain turns the error of a call into a Failure, whose log then outlives Stop. If the process has
// ended, that is the cause, and not the connection that broke.
func (p *Process) Explain(err error) error {
	if _, explained := errors.AsType[*Failure](err); explained || err == nil {
		return err
	}
	p.keepLog.Store(true)
	select {
	case <-p.exited:
		err = fmt.Errorf("it ended with %v", p.command.ProcessState)
		if p.command.ProcessState.Exited() {
			size, _ := p.LogSize()
			log, _ := p.LogSince(max(0, size-1<<20))
			err = fmt.Errorf("%w: %s", err, lastWords(log))
		}
	case <-time.After(300 * time.Millisecond): // sockets close a moment before the exit shows
	}
	return &Failure{err, p.logPath()}
}

var (
	// complaint matches an error and the exception that follows it, down to the last of its causes.
	complaint = regexp.MustCompile(`(?m)^\S+ \S+ (?:ERROR|FATAL) (.*)(?:\n([a-z][\w.$]+(?:Exception|Error).*)(?:\n\t.*|\nCaused by: (.*))*)?`)
	// crash matches what is logged when a scheduler thread dies, or gives up one round of its work.
	crash = regexp.MustCompile(`Thread .* threw an|Exception in scheduler UpdateThread|Exception raised while executing preemption|Error in dispatcher thread`)
)

// Complaint returns the last error in a piece of log, or "".
func Complaint(log []byte) string {
	matches := complaint.FindAllSubmatch(log, -1)
	if matches == nil {
		return ""
	}
	last := matches[len(matches)-1]
	for _, cause := range [][]byte{last[3], last[2]} {
		if cause != nil {
			return fmt.Sprintf("%.200s: %.400s", bytes.TrimSpace(last[1]), bytes.TrimSpace(cause))
		}
	}
	return fmt.Sprintf("%.400s", bytes.TrimSpace(last[1]))
}

// Crash returns the death of a thread in a piece of log, or "". A ResourceManager that has lost a
// scheduling thread goes on answering, and merely looks slow.
func Crash(log []byte) string {
	for _, entry := range complaint.FindAll(log, -1) {
		if crash.Match(entry) {
			return Complaint(entry)
		}
	}
	return ""
}

func lastWords(log []byte) string {
	if text := Complaint(log); text != "" {
		return text
	}
	lines := bytes.Split(bytes.TrimSpace(log), []byte("\n"))
	return fmt.Sprintf("%.400s", bytes.Join(lines[max(0, len(lines)-2):], []byte(" ")))
}
