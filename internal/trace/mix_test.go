package trace

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"allocbench/allocator/cluster"
)

func testMix() Mix {
	return Mix{
		Span: day, Load: 0.8, Memory: 100 << 16, Swing: 0.5,
		Queues: []Share[string]{{"a", 3}, {"b", 1}}, Users: 5, Master: defaultSize,
		Sizes: []Share[cluster.Resources]{{cluster.Resources{Memory: 2048, VCores: 1}, 1}, {cluster.Resources{Memory: 8192, VCores: 2}, 1}},
		Tasks: 10, MaxTasks: 2000, TaskTime: 5 * time.Minute,
	}
}

func generate(t *testing.T, mix Mix, seed uint64) (*Generator, []*App) {
	t.Helper()
	g, err := NewGenerator(mix, seed)
	if err != nil {
		t.Fatal(err)
	}
	return g, collect(t, g.Jobs())
}

func TestAMixOffersItsLoad(t *testing.T) {
	mix := testMix()
	g, jobs := generate(t, mix, 1)
	var work float64
	var containers int64
	for _, job := range jobs {
		for _, stage := range job.Stages {
			var slowest time.Duration
			times := stage[0].RunTimes()
			for runFor, ok := times.Next(); ok; runFor, ok = times.Next() {
				work += runFor.Seconds() * float64(stage[0].Size.Memory)
				slowest = max(slowest, runFor)
				containers++
			}
			work += slowest.Seconds() * float64(job.Master.Memory)
		}
	}
	if load := work / float64(mix.Memory) / mix.Span.Seconds(); math.Abs(load-mix.Load) > 0.01 {
		t.Errorf("load %.3f, want %v", load, mix.Load)
	}
	if containers != g.Containers || int64(len(jobs)) != g.Apps {
		t.Errorf("%d jobs with %d containers, but the summary is %+v", len(jobs), containers, g.Summary)
	}
}

func TestAMixIsBurstyAndHeavyTailed(t *testing.T) {
	g, jobs := generate(t, testMix(), 2)
	var sizes []int
	var inA, midday, squares float64
	for i, job := range jobs[1:] {
		gap := job.At - jobs[i].At
		if gap < 0 || job.At > day {
			t.Fatalf("job at %v follows one at %v", job.At, jobs[i].At)
		}
		squares += gap.Seconds() * gap.Seconds()
		sizes = append(sizes, job.Requested)
		if job.Queue == "a" {
			inA++
		}
		if job.At > day/4 && job.At < 3*day/4 {
			midday++
		}
	}
	n := float64(len(sizes))
	slices.Sort(sizes)
	largest := 0
	for _, size := range sizes[len(sizes)*9/10:] {
		largest += size
	}
	meanGap := day.Seconds() / n
	for _, c := range []struct {
		what             string
		got, least, most float64
	}{
		{"median containers", float64(sizes[len(sizes)/2]), 9, 11},
		{"share of containers in the largest tenth", float64(largest) / float64(g.Containers), 0.55, 0.67},
		{"share in queue a", inA / n, 0.7, 0.8},
		{"share in the busy half of the day", midday / n, 0.62, 0.7},
		{"variation of gaps, where Poisson has 1", math.Sqrt(squares/n-meanGap*meanGap) / meanGap, 1.4, 2},
	} {
		if c.got < c.least || c.got > c.most {
			t.Errorf("%s: %.3f, want %v to %v", c.what, c.got, c.least, c.most)
		}
	}
}

func TestTheSeedFixesAMix(t *testing.T) {
	mix := testMix()
	mix.Span = time.Hour
	_, first := generate(t, mix, 3)
	_, again := generate(t, mix, 3)
	_, other := generate(t, mix, 4)
	if !cmp.Equal(first, again) || cmp.Equal(first, other) {
		t.Error("want the same jobs from the same seed, and others from another")
	}
}

func TestImpossibleMixesAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*Mix){
		"no span":      func(m *Mix) { m.Span = 0 },
		"NaN load":     func(m *Mix) { m.Load = math.NaN() },
		"no queues":    func(m *Mix) { m.Queues = nil },
		"zero weight":  func(m *Mix) { m.Sizes[0].Weight = 0 },
		"no memory":    func(m *Mix) { m.Sizes[0].Value.Memory = 0 },
		"no users":     func(m *Mix) { m.Users = 0 },
		"never ending": func(m *Mix) { m.Span, m.TaskTime = MaxSpan, time.Millisecond },
	} {
		mix := testMix()
		spoil(&mix)
		if _, err := NewGenerator(mix, 1); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

// FuzzMix checks that a mix is either refused, or gives the jobs that its summary promises, in order.
func FuzzMix(f *testing.F) {
	f.Add(int64(time.Hour), int64(time.Minute), int64(time.Second), 0.8, 0.5, 3.0, 10, 2000, uint64(1))
	f.Add(int64(1), int64(day), int64(0), 1e-300, 0.9, 1e-300, 1, 1, uint64(2))
	f.Fuzz(func(t *testing.T, span, taskTime, masterStart int64, load, swing, weight float64, tasks, maxTasks int, seed uint64) {
		mix := testMix()
		mix.Span, mix.TaskTime, mix.MasterStart = time.Duration(span), time.Duration(taskTime), time.Duration(masterStart)
		mix.Memory, mix.Load, mix.Swing, mix.Queues[0].Weight, mix.Tasks, mix.MaxTasks = 8192, load, swing, weight, tasks, maxTasks
		if load*float64(span) > 1000*float64(taskTime) {
			return // too many jobs to be quick
		}
		g, err := NewGenerator(mix, seed)
		if err != nil {
			return
		}
		var last time.Duration
		var containers int64
		jobs := collect(t, g.Jobs())
		for _, job := range jobs {
			if job.At < last || job.At > mix.Span || job.Requested < 1 || job.Requested > maxTasks {
				t.Fatalf("after %v comes %+v", last, job)
			}
			last, containers = job.At, containers+int64(job.Requested)
		}
		if len(jobs) == 0 || containers != g.Containers {
			t.Fatalf("%d jobs with %d containers, but the summary is %+v", len(jobs), containers, g.Summary)
		}
	})
}
