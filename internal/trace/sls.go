package trace

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"allocbench/allocator/cluster"
)

// defaultSize is SLS's size for a master or task that states none.
var defaultSize = cluster.Resources{Memory: 1024, VCores: 1}

// slsJob reads one record of an SLS trace. The record that only sizes the cluster gives no copies.
func (p *parser) slsJob(record gjson.Result) (job *App, copies int) {
	job = &App{}
	job.User, job.Master, copies = "default", defaultSize, 1
	var tasks field
	var nodes, racks int64
	dag := false
	for v := range p.members(record, "a job") {
		switch v.key {
		case "num.nodes":
			nodes = p.number(v, 1, MaxNodes)
		case "num.racks":
			racks = p.number(v, 0, math.MaxInt32)
		case "am.type", "yarn.sls.am.type":
			kind := strings.ToLower(p.name(v))
			if dag = kind == "dag"; !dag && kind != "mapreduce" {
				p.fail(v.Result, "%s must be mapreduce or dag", v.spelt)
			}
		case "job.id":
			job.Name = p.name(v)
		case "job.user":
			job.User = p.name(v)
		case "job.queue.name":
			job.Queue = p.name(v)
		case "job.label.expression":
			job.Label = p.name(v)
		case "job.start.ms":
			job.At = p.instant(v)
		case "job.count":
			copies = int(max(1, p.number(v, 0, MaxApps)))
		case "job.tasks":
			tasks = v
		case "job.end.ms": // an outcome of the original run
		default:
			if strings.HasPrefix(v.key, "am.") && v.Type != gjson.JSON {
				p.resource(&job.Master, v.after("."), v)
			} else {
				p.ignore(v)
			}
		}
	}
	if nodes > 0 {
		p.declare(record, int(nodes), int(racks))
		if !tasks.Exists() {
			return job, 0
		}
	}
	if !dag {
		job.Kind = MapReduce
	}
	if tasks.Exists() {
		p.slsStages(job, tasks, dag)
	}
	if job.Requested == 0 {
		p.fail(record, "this job has no job.tasks")
	}
	return job, copies
}

// slsTask is one entry of job.tasks.
type slsTask struct {
	slsKey
	count  int
	runFor time.Duration
	host   string
}

// slsKey is what tasks must have in common to share an ask.
type slsKey struct {
	reduce     bool
	size       cluster.Resources
	delay      time.Duration
	allocation int64
}

// slsStages groups the tasks. A mapreduce job has its maps and its reduces; a dag job asks for
// each task after its own delay. SLS sets the priorities itself, whatever the trace says.
func (p *parser) slsStages(job *App, tasks field, dag bool) {
	groups := map[slsKey]*Group{}
	var keys []slsKey
	for item := range p.items(tasks) {
		task := p.slsTask(item)
		if dag {
			task.reduce = false
		} else if task.delay > 0 {
			task.delay = 0
			p.note("container.request.delay is ignored in mapreduce jobs, as in SLS")
		}
		group := groups[task.slsKey]
		if group == nil {
			group = &Group{Priority: mapPriority, Size: task.size, Delay: task.delay}
			groups[task.slsKey] = group
			keys = append(keys, task.slsKey)
		}
		p.addTasks(job, group, item, task.count, task.runFor)
		if node, ok := p.locate(item, task.host); ok {
			group.Prefer = append(group.Prefer, node)
		}
	}
	slices.SortStableFunc(keys, func(a, b slsKey) int {
		return cmp.Or(cmp.Compare(a.delay, b.delay), cmp.Compare(a.allocation, b.allocation))
	})
	var maps, reduces Stage
	for _, key := range keys {
		group := groups[key]
		slices.Sort(group.Prefer)
		group.Prefer = slices.Compact(group.Prefer)
		if key.reduce {
			group.Priority = reducePriority
			reduces = append(reduces, *group)
		} else {
			maps = append(maps, *group)
		}
	}
	job.Stages = slices.DeleteFunc([]Stage{maps, reduces}, func(s Stage) bool { return len(s) == 0 })
}

func (p *parser) slsTask(item gjson.Result) slsTask {
	task := slsTask{slsKey: slsKey{size: defaultSize, allocation: -1}, count: 1}
	var stated, legacy, start, end time.Duration = -1, -1, -1, -1
	for v := range p.members(item, "a task") {
		switch v.key {
		case "count":
			task.count = int(max(1, p.number(v, 0, MaxTasks)))
		case "container.host":
			task.host = p.name(v)
		case "container.duration.ms":
			stated = p.duration(v)
		case "duration.ms":
			legacy = p.duration(v)
		case "container.start.ms":
			start = p.instant(v)
		case "container.end.ms":
			end = p.instant(v)
		case "container.request.delay":
			task.delay = p.duration(v)
		case "container.allocation.id":
			task.allocation = p.number(v, -1, math.MaxInt64)
		case "container.type":
			kind := strings.ToLower(p.name(v))
			if task.reduce = kind == "reduce"; !task.reduce && kind != "map" {
				p.fail(v.Result, "container.type must be map or reduce")
			}
		case "container.execution.type":
			if !strings.EqualFold(p.name(v), "GUARANTEED") {
				p.note("containers that are not GUARANTEED are replayed as if they were")
			}
		case "container.priority":
		default:
			if strings.HasPrefix(v.key, "container.") && v.Type != gjson.JSON {
				p.resource(&task.size, v.after("."), v)
			} else {
				p.ignore(v)
			}
		}
	}
	switch {
	case stated >= 0:
		task.runFor = stated
	case legacy >= 0:
		task.runFor = legacy
	case start >= 0 && end >= 0:
		task.runFor = end - start
	}
	if task.runFor <= 0 || task.runFor > MaxSpan {
		p.fail(item, "this task needs a positive container.duration.ms, or a container.end.ms after its container.start.ms")
	}
	return task
}

// declare adds the nodes of a num.nodes record, under the names that SLS gives them.
func (p *parser) declare(at gjson.Result, nodes, racks int) {
	if !p.learning {
		return
	}
	for i := range nodes {
		p.addNode(p.nodes, at, host{"rack" + strconv.Itoa(i%max(1, racks)), "node" + strconv.Itoa(i)}, cluster.NodeSpec{})
	}
}

// locate returns the node that a task's host stands for.
func (p *parser) locate(at gjson.Result, path string) (cluster.NodeID, bool) {
	if path == "" {
		return 0, false
	}
	if p.nodes == nil {
		p.note("container.host is ignored, because the nodes are not the trace's own")
		return 0, false
	}
	h := splitHost(path)
	if p.learning {
		// A host without its rack is a new node only if none has its name.
		if _, named := p.nodes.byName[h.name]; h.rack != "" || !named {
			p.addNode(p.nodes, at, h, cluster.NodeSpec{})
		}
	}
	id, ok := p.nodes.find(h)
	if !ok {
		p.note("container.host is ignored where the node file does not list the host")
	}
	return id, ok
}
