package trace

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/testfiles"
)

const slsSample = `{"num.nodes": 2, "num.racks": 2}
{"job.id": "first", "job.start.ms": 5000, "job.queue.name": "etl", "job.user": "u1", "am.memory-mb": 2048, "job.count": 2,
 "job.tasks": [
  {"container.type": "reduce", "container.duration.ms": 3000, "container.memory-mb": 4096, "container.vcores": 2},
  {"count": 3, "container.start.ms": 100, "container.end.ms": 1100, "container.host": "/rack1/node1"},
  {"duration.ms": "2000", "container.host": "/secret-rack/secret-host"}]}
{"job.id": "second", "am.type": "dag", "job.start.ms": 1000, "job.tasks": [
  {"container.duration.ms": 7000, "container.request.delay": 500}, {"container.duration.ms": 8000}]}
`

const dynoSample = `{"appId": "a", "submitTime": 1700000000500, "user": "u", "queue": "q", "amResourceRequest": {"memoryMB": 512, "vcores": 1}, "resourceRequestSpecs": [{"priority": 20, "numInstances": 3, "runtimes": [1000, 2000], "resource": {"memoryMB": 2048, "vcores": 1}}, {"numInstances": 0}, {"priority": 5, "numInstances": 2, "averageRuntime": 9000, "resource": {"memoryMB": 64, "vcores": 4, "gpus": 0}}]}
{"appId": "b", "submitTime": 1700000002000, "amResourceRequest": {"memoryMB": 512}, "resourceRequestSpecs": []}
`

const nodeSample = `{"rack": "secret-rack", "nodes": [{"node": "other", "labels": "gpu(exclusive=true)", "yarn.io/gpu": 2}]}
{"rack": "r2", "nodes": [{"node": "secret-host", "memory-mb": 4096, "vcores": 3}]}`

func save(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func collect(t testing.TB, jobs Jobs) (all []*App) {
	t.Helper()
	for {
		job, err := jobs.Next()
		if errors.Is(err, io.EOF) {
			return all
		}
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, job)
	}
}

func open(t testing.TB, path string, on Cluster) *File {
	t.Helper()
	file, err := Open(nil, path, on)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func describe(t *testing.T, file *File) string {
	t.Helper()
	var b strings.Builder
	for _, job := range collect(t, file.Jobs()) {
		fmt.Fprintf(&b, "%s at %v by %s in %q, master %d\n", job.Name, job.At, job.User, job.Queue, job.Master.Memory)
		for i, stage := range job.Stages {
			for _, g := range stage {
				fmt.Fprintf(&b, "  stage %d+%v priority %d, %v: %v on %v\n", i, g.Delay, g.Priority, g.Size, g.Runs, g.Prefer)
			}
		}
	}
	return b.String()
}

func TestSLSTrace(t *testing.T) {
	first := `first at 4s by u1 in "etl", master 2048
  stage 0+0s priority 20, 1024 MB, 1 vcores: [{3 1s} {1 2s}] on [1 2]
  stage 1+0s priority 10, 4096 MB, 2 vcores: [{1 3s}] on []
`
	want := `second at 0s by default in "", master 1024
  stage 0+0s priority 20, 1024 MB, 1 vcores: [{1 8s}] on []
  stage 0+500ms priority 20, 1024 MB, 1 vcores: [{1 7s}] on []
` + first + first
	for name, text := range map[string]string{
		"plain":        slsSample,
		"from Windows": "\ufeff" + strings.ReplaceAll(slsSample, "\n", "\r\n"),
		"as a list":    " [" + strings.ReplaceAll(slsSample, "}\n{", "},\n{") + "]",
		"other case":   strings.NewReplacer("container.", " Container.", "reduce", "REDUCE", "4096", "4096.0").Replace(slsSample),
	} {
		file := open(t, save(t, text), Cluster{FromTrace: true})
		if diff := cmp.Diff(want, describe(t, file)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
		summary := Summary{Apps: 3, Containers: 12, Span: 4 * time.Second, Serial: 31500 * time.Millisecond, Queues: []string{"", "etl"}}
		if diff := cmp.Diff(summary, file.Summary); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
		if diff := cmp.Diff([]cluster.NodeSpec{{Rack: "rack1"}, {Rack: "rack2"}, {Rack: "rack3"}}, file.Nodes.Specs); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestDynoYARNWorkload(t *testing.T) {
	file := open(t, save(t, dynoSample), Cluster{FromTrace: true})
	want := `a at 0s by u in "q", master 512
  stage 0+0s priority 20, 2048 MB, 1 vcores: [{1 1s} {2 2s}] on []
  stage 1+0s priority 5, 64 MB, 4 vcores: [{2 9s}] on []
b at 1.5s by default in "", master 512
`
	if diff := cmp.Diff(want, describe(t, file)); diff != "" {
		t.Error(diff)
	}
	if file.Nodes != nil || len(file.Notes) != 1 {
		t.Errorf("want no nodes and a note on runtimes, got %v and %q", file.Nodes, file.Notes)
	}
}

func TestNodeFileResolvesHostsAndKeepsNoNames(t *testing.T) {
	nodes, err := ReadNodes(nil, save(t, nodeSample), nil)
	if err != nil {
		t.Fatal(err)
	}
	want := []cluster.NodeSpec{
		{Rack: "rack1", Label: "gpu", Size: cluster.Resources{Extra1: 2}},
		{Rack: "rack2", Size: cluster.Resources{Memory: 4096, VCores: 3}},
	}
	if diff := cmp.Diff(want, nodes.Specs); diff != "" {
		t.Error(diff)
	}
	file := open(t, save(t, slsSample), Cluster{Nodes: nodes})
	if got := describe(t, file) + fmt.Sprint(file.Notes); !strings.Contains(got, "on [1]") || strings.Contains(got, "secret") {
		t.Errorf("want a preference for node 1 and no host name:\n%s", got)
	}
}

func TestRacksMayShareANodeName(t *testing.T) {
	path := save(t, `{"job.tasks": [{"duration.ms": 1, "container.host": "/a/n"}]}
		{"job.tasks": [{"duration.ms": 1, "container.host": "/b/n"}, {"duration.ms": 1, "container.host": "/b/N"}]}
		{"job.tasks": [{"duration.ms": 1, "container.host": "n"}]}`)
	listed, err := ReadNodes(nil, save(t, `{"rack": "a", "nodes": [{"node": "n"}]} {"rack": "/b", "nodes": [{"node": "n"}]}`), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, on := range []Cluster{{FromTrace: true}, {Nodes: listed}} {
		file := open(t, path, on)
		var preferred []cluster.NodeID
		for _, job := range collect(t, file.Jobs()) {
			preferred = append(preferred, job.Stages[0][0].Prefer...)
		}
		if len(file.Nodes.Specs) != 2 || !slices.Equal(preferred, []cluster.NodeID{0, 1, 0}) {
			t.Errorf("the jobs prefer %v of %v", preferred, file.Nodes.Specs)
		}
	}
	if _, err := ReadNodes(nil, save(t, `{"rack": "a", "nodes": [{"node": "n"}, {"node": "n"}]}`), nil); !input.IsError(err) {
		t.Errorf("a node that is twice in one rack gives %v", err)
	}
}

func TestFaultsNameTheLine(t *testing.T) {
	edit := func(old, with string) string { return strings.Replace(slsSample, old, with, 1) }
	for _, c := range []struct{ text, want string }{
		{"", "t.json: holds no applications"},
		{edit(`"count": 3,`, `"count": 3`), "t.json:5: not JSON"},
		{edit(`"count": 3`, `"count": 2.5`), "t.json:5: count must be a whole number"},
		{edit(`"2000"`, `"2s"`), "t.json:6: duration.ms must be a whole number"},
		{edit(`1100`, `100`), "t.json:5: this task needs a positive"},
		{edit(`container.memory-mb`, `container.memory`), `t.json:4: container.memory is not a known key`},
		{edit(`"dag"`, `"stream"`), "t.json:7: am.type must be"},
		{edit(`"job.count": 2`, `"job.count": 20000000`), "t.json:7: the trace passes the limit"},
		{edit(`"count": 3`, `"count": 10000000`), "t.json:5: this application passes the limit"},
		{edit(`5000`, `1700000000000`), "t.json:7: this application is more than"},
		{slsSample[:len(slsSample)-5], "t.json:7: the record that starts here is not closed"},
		{"[" + strings.ReplaceAll(slsSample, "}\n{", "},\n{"), "the list of records is not closed"},
		{slsSample + "\n\n7 ", "t.json:11: expected a JSON object"},
		{slsSample + dynoSample, "t.json:9: this job has no job.tasks"},
		{strings.Replace(dynoSample, `"gpus": 0`, `"gpus": 1`, 1), `no node has the resource "yarn.io/gpu"`},
		{strings.Replace(dynoSample, `"submitTime": 1700000002000,`, "", 1), "t.json:2: a DynoYARN application needs submitTime"},
		{`{"job.tasks":` + strings.Repeat("[", 20000), "exceeded max depth"},
		{`{"jobID": "j", "mapTasks": []}`, "rumen2sls.sh"},
		{`{"num_jobs": 1, "workloads": []}`, "trace.generate"},
		{nodeSample, "--trace-nodes"},
	} {
		_, err := Open(nil, save(t, c.text), Cluster{})
		if !input.IsError(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestAnyOrderReplaysInTimeOrder(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		starts := rapid.SliceOfN(rapid.IntRange(3, 12), 1, 20).Draw(rt, "starts")
		var text strings.Builder
		var want, got []string
		for i, start := range starts {
			fmt.Fprintf(&text, `{"job.id": "%02d", "job.start.ms": %d, "job.tasks": [{"duration.ms": 1}]}`, i, start)
			want = append(want, fmt.Sprintf("%02d ms: %02d", start-slices.Min(starts), i))
		}
		slices.Sort(want)
		for _, job := range collect(t, open(t, save(t, text.String()), Cluster{}).Jobs()) {
			got = append(got, fmt.Sprintf("%02d ms: %s", job.At.Milliseconds(), job.Name))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			rt.Fatal(diff)
		}
	})
}

func TestATraceIsReadOnce(t *testing.T) {
	path, files := save(t, dynoSample), &input.Files{}
	before, err := Open(files, path, Cluster{})
	if err := errors.Join(err, os.WriteFile(path, []byte(slsSample), 0o600)); err != nil {
		t.Fatal(err)
	}
	after, err := Open(files, path, Cluster{})
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range []*File{before, after} {
		if job, err := file.Jobs().Next(); err != nil || job.Name != "a" {
			t.Errorf("got %v, %v", job, err)
		}
	}
}

func TestOtherPeoplesFiles(t *testing.T) {
	real := func(name string) string { return testfiles.Path(t, "real-files/"+name) }
	for name, containers := range map[string]int64{"sls/inputsls.json": 5, "dynoyarn/workload-example.json": 5} {
		if file := open(t, real(name), Cluster{}); file.Apps != 2 || file.Containers != containers {
			t.Errorf("%s: %+v", name, file.Summary)
		}
	}
	for name, count := range map[string]int{"sls/nodes.json": 20, "sls/nodes-with-resources.json": 4} {
		if nodes, err := ReadNodes(nil, real(name), nil); err != nil || len(nodes.Specs) != count {
			t.Errorf("%s: %v, %v", name, nodes, err)
		}
	}
	for name, want := range map[string]string{"sls/syn.json": "synth", "rumen/wordcount2.json": "Rumen"} {
		if _, err := Open(nil, real(name), Cluster{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// FuzzOpen checks that a file is either refused as bad input, or replays in order.
func FuzzOpen(f *testing.F) {
	for _, seed := range []string{slsSample, dynoSample, nodeSample, "[{}]", "[", "]"} {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "t.json")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadNodes(nil, path, nil); err != nil && !input.IsError(err) {
			t.Fatal(err)
		}
		file, err := Open(nil, path, Cluster{FromTrace: true})
		if err != nil && !input.IsError(err) {
			t.Fatal(err)
		}
		if err != nil || file.Apps > 1000 {
			return
		}
		var last time.Duration
		for _, job := range collect(t, file.Jobs()) {
			if job.At < last {
				t.Fatalf("%v after %v", job.At, last)
			}
			last = job.At
		}
	})
}

func BenchmarkOpen(b *testing.B) {
	task := `{"container.host": "/rack/node1", "container.start.ms": 6664, "container.end.ms": 23707, "container.type": "map"},` + "\n"
	text := strings.Repeat(`{"job.start.ms": 0, "job.tasks": [`+strings.Repeat(task, 50)+`{"duration.ms": 1}]}`, 1000)
	path := save(b, text)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		open(b, path, Cluster{FromTrace: true})
	}
}
