package trace

import (
	"math"
	"time"

	"github.com/tidwall/gjson"

	"allocbench/allocator/cluster"
)

// dynoJob reads one application of a DynoYARN workload. Its requests run one after another.
func (p *parser) dynoJob(record gjson.Result) *App {
	job := &App{}
	job.User, job.At = "default", -1
	for v := range p.members(record, "an application") {
		switch v.key {
		case "appid":
			job.Name = p.name(v)
		case "user":
			job.User = p.name(v)
		case "queue":
			job.Queue = p.name(v)
		case "nodelabel":
			job.Label = p.name(v)
		case "submittime":
			job.At = p.instant(v)
		case "amresourcerequest":
			job.Master = p.dynoSize(v)
		case "resourcerequestspecs":
			for item := range p.items(v) {
				p.dynoRequest(job, item)
			}
		case "apptype", "applicationtags":
		default:
			p.ignore(v)
		}
	}
	if job.At < 0 || job.Master.IsZero() {
		p.fail(record, "a DynoYARN application needs submitTime and amResourceRequest")
	}
	return job
}

func (p *parser) dynoRequest(job *App, item gjson.Result) {
	var group Group
	var runtimes []time.Duration
	var average time.Duration
	count := -1
	for v := range p.members(item, "a request") {
		switch v.key {
		case "priority":
			group.Priority = int32(p.number(v, 0, math.MaxInt32))
		case "numinstances":
			count = int(p.number(v, 0, MaxTasks))
		case "averageruntime":
			average = p.duration(v)
		case "runtimes":
			for runtime := range p.items(v) {
				runtimes = append(runtimes, p.duration(field{v.key, v.spelt, runtime}))
			}
		case "resource":
			group.Size = p.dynoSize(v)
		case "delay":
			if p.duration(v) > 0 {
				p.note("delay is ignored, as in DynoYARN")
			}
		case "utilizations": // physical use, which the scheduler does not see
		default:
			p.ignore(v)
		}
	}
	switch {
	case count == 0:
		return
	case count < 0 || group.Size.IsZero() || average == 0 && len(runtimes) == 0:
		p.fail(item, "a request needs numInstances, resource, and runtimes or averageRuntime")
		return
	case average > 0:
		p.addTasks(job, &group, item, count, average)
	default:
		if len(runtimes) != count {
			p.note("where runtimes does not list numInstances times, numInstances counts and the last time repeats")
		}
		runtimes = runtimes[:min(len(runtimes), count)]
		last := len(runtimes) - 1
		for _, runFor := range runtimes[:last] {
			p.addTasks(job, &group, item, 1, runFor)
		}
		p.addTasks(job, &group, item, count-last, runtimes[last])
	}
	job.Stages = append(job.Stages, Stage{group})
}

func (p *parser) dynoSize(object field) cluster.Resources {
	size := cluster.Resources{VCores: 1}
	for v := range p.members(object.Result, object.spelt) {
		switch v.key {
		case "memorymb":
			p.resource(&size, "memory-mb", v)
		case "vcores":
			p.resource(&size, "vcores", v)
		case "gpus":
			p.resource(&size, "yarn.io/gpu", v)
		default:
			p.ignore(v)
		}
	}
	if size.Memory == 0 {
		p.fail(object.Result, "%s needs memoryMB", object.spelt)
	}
	return size
}
