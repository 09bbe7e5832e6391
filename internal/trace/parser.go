package trace

import (
	"time"

	"github.com/tidwall/gjson"
)

// Format is the kind of a trace file.
type Format string

// The formats that are read.
const (
	SLS      Format = "SLS"
	DynoYARN Format = "DynoYARN"
)

// parser turns the records of one file into jobs.
type parser struct {
	fields
	records *records
	format  Format
	// nodes resolves the hosts that tasks prefer. If learning, it also takes in every node that the
	// trace mentions. With none, hosts are ignored.
	nodes    *Nodes
	learning bool
}

// next returns the next job and how many times it is submitted, or io.EOF.
func (p *parser) next() (job *App, copies int, err error) {
	for copies == 0 {
		record, err := p.records.next()
		if err != nil {
			return nil, 0, err
		}
		if p.format == "" {
			p.format = p.recognise(record)
		}
		switch p.format {
		case SLS:
			job, copies = p.slsJob(record)
		case DynoYARN:
			job, copies = p.dynoJob(record), 1
		}
		if p.fault != nil {
			return nil, 0, p.records.errorAt(p.offset, p.fault)
		}
	}
	return job, copies, nil
}

func (p *parser) recognise(record gjson.Result) Format {
	for v := range p.members(record, "a record") {
		switch v.key {
		case "job.tasks", "job.start.ms", "num.nodes":
			return SLS
		case "resourcerequestspecs", "amresourcerequest":
			return DynoYARN
		case "jobid", "maptasks":
			p.fail(record, "this is a Rumen trace; convert it with Hadoop's rumen2sls.sh and pass the sls-jobs.json that it writes")
		case "workloads", "num_jobs":
			p.fail(record, "this is an SLS synth file, which describes a load and lists no jobs; describe the load under trace.generate in a scenario (`benchrun scenarios large-cluster` prints one), or pass an SLS trace")
		case "rack":
			p.fail(record, "this is an SLS node file; pass it as --trace-nodes, and the jobs as --trace")
		case "event":
			p.fail(record, "this is a Spark event log, not a trace; `benchrun calibrate` reads those")
		}
	}
	p.fail(record, "neither an SLS trace (which has job.tasks) nor a DynoYARN workload (which has resourceRequestSpecs)")
	return ""
}

func (p *parser) addTasks(job *App, group *Group, at gjson.Result, count int, runFor time.Duration) {
	group.Add(count, runFor)
	if job.Requested += count; job.Requested > MaxTasks {
		p.fail(at, "this application passes the limit of %d containers", MaxTasks)
	}
}
