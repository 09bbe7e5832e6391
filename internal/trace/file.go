package trace

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
)

// Cluster is what reading a trace needs to know of the cluster.
type Cluster struct {
	Extras cluster.Extras
	// Nodes, if set, are the nodes that the trace's hosts refer to.
	Nodes *Nodes
	// FromTrace takes the nodes from the trace itself, as SLS does when it has no node file.
	FromTrace bool
}

// File is a trace file that has been checked from end to end. It can be read any number of times,
// also at once, and whatever becomes of the file.
type File struct {
	Summary
	Format Format
	// Nodes are the ones given, or the trace's own. They are nil if there are neither.
	Nodes *Nodes
	// Notes say what a replay leaves out.
	Notes []string
	// Digest is the SHA-256 of the text.
	Digest []byte

	text   *input.Copy
	extras cluster.Extras
	origin time.Duration // the first submission
	// late holds the jobs that come after a later one in the file, in time order.
	late []repeated
}

// repeated is a job that is submitted several times at once.
type repeated struct {
	job    *App
	copies int
}

// Open checks a whole trace, so that a fault near its end is found before any work starts.
func Open(files *input.Files, path string, on Cluster) (*File, error) {
	text, err := files.Copy(path)
	if err != nil {
		return nil, err
	}
	f := &File{text: text, extras: on.Extras, Nodes: on.Nodes}
	learning := on.FromTrace && on.Nodes == nil
	if learning {
		f.Nodes = newNodes()
	}
	digest := sha256.New()
	p, err := f.parser(digest)
	if err != nil {
		return nil, err
	}
	p.learning = learning
	if err := f.scan(p); err != nil {
		return nil, err
	}
	if f.Apps == 0 {
		return nil, input.Place{File: path}.Errorf("holds no applications")
	}
	if learning && len(f.Nodes.Specs) == 0 {
		f.Nodes = nil
	}
	f.Format, f.Notes, f.Digest = p.format, p.notes, digest.Sum(nil)
	slices.SortStableFunc(f.late, func(a, b repeated) int { return cmp.Compare(a.job.At, b.job.At) })
	return f, nil
}

func (f *File) parser(copyTo io.Writer) (*parser, error) {
	records, err := openRecords(f.text, copyTo)
	if err != nil {
		return nil, err
	}
	return &parser{fields: fields{extras: f.extras}, records: records, nodes: f.Nodes}, nil
}

func (f *File) scan(p *parser) error {
	queues := map[string]bool{}
	var latest time.Duration
	lateBytes := 0
	for {
		job, copies, err := p.next()
		if errors.Is(err, io.EOF) {
			f.Queues = slices.Sorted(maps.Keys(queues))
			return nil
		}
		if err != nil {
			return err
		}
		if f.Apps == 0 || job.At < f.origin {
			f.origin = job.At
		}
		bytes := f.count(job, copies)
		if job.At < latest {
			f.late = append(f.late, repeated{job, copies})
			lateBytes += bytes
		}
		latest = max(latest, job.At)
		f.Span = latest - f.origin
		queues[job.Queue] = true
		switch {
		case lateBytes > maxLateBytes:
			err = fmt.Errorf("too much of the trace is out of time order to put right in %d MB; sort it by submission time", maxLateBytes>>20)
		case f.Apps > MaxApps || f.Containers > MaxContainers || len(queues) > MaxQueues:
			err = fmt.Errorf("the trace passes the limit of %d applications, %d containers or %d queues", MaxApps, int64(MaxContainers), MaxQueues)
		case f.Span > MaxSpan:
			err = fmt.Errorf("this application is more than %d days from another; give all times in milliseconds from one origin", MaxSpan/day)
		}
		if err != nil {
			return p.records.errorAt(0, err)
		}
	}
}

// count adds a job to the summary, and returns roughly how much memory it takes.
func (f *File) count(job *App, copies int) (bytes int) {
	f.Apps += int64(copies)
	f.Containers += int64(copies) * int64(job.Requested)
	bytes = 300 + len(job.Name) + len(job.User) + len(job.Queue) + len(job.Label)
	for _, stage := range job.Stages {
		for _, group := range stage {
			bytes += 150 + 16*cap(group.Runs) + 4*cap(group.Prefer)
			f.Serial = addSerial(f.Serial, copies, group.Delay)
			for _, run := range group.Runs {
				f.Serial = addSerial(f.Serial, copies*run.Count, run.For)
			}
		}
	}
	return bytes
}

// Jobs reads the trace from its start, with the first submission at time 0.
func (f *File) Jobs() Jobs { return &fileJobs{File: f, late: f.late} }

// fileJobs merges the jobs that the file has in order with the late ones.
type fileJobs struct {
	*File
	parser  *parser
	ahead   repeated // the next in order
	late    []repeated
	current repeated
	latest  time.Duration
	err     error // why the file gives no more
}

func (r *fileJobs) Next() (*App, error) {
	if r.current.copies == 0 {
		if err := r.advance(); err != nil {
			return nil, err
		}
	}
	r.current.copies--
	job := *r.current.job
	job.At -= r.origin
	return &job, nil
}

func (r *fileJobs) advance() error {
	if r.ahead.job == nil && r.err == nil {
		r.ahead, r.err = r.readInOrder()
	}
	switch {
	case r.err != nil && !errors.Is(r.err, io.EOF):
		return r.err
	case len(r.late) > 0 && (r.ahead.job == nil || r.late[0].job.At < r.ahead.job.At):
		r.current, r.late = r.late[0], r.late[1:]
	case r.ahead.job != nil:
		r.current, r.ahead = r.ahead, repeated{}
	default:
		return io.EOF
	}
	return nil
}

func (r *fileJobs) readInOrder() (_ repeated, err error) {
	if r.parser == nil {
		if r.parser, err = r.File.parser(io.Discard); err != nil {
			return repeated{}, err
		}
	}
	for {
		job, copies, err := r.parser.next()
		if err != nil {
			return repeated{}, err
		}
		if job.At >= r.latest {
			r.latest = job.At
			return repeated{job, copies}, nil
		}
	}
}
