package plan_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/plan"
	"allocbench/internal/record"
	"allocbench/internal/scenario"
	"allocbench/internal/trial"
)

const twoQueues = `yarn.scheduler.capacity.root.queues=a,b
yarn.scheduler.capacity.root.a.capacity=20
yarn.scheduler.capacity.root.b.capacity=80
`

// parse reads a scenario beside the files q.conf and t.json. Each flag is KEY=VALUE, and "cs." is the Capacity Scheduler's prefix.
func parse(t *testing.T, text string, flags ...string) *scenario.Scenario {
	t.Helper()
	dir, expand := t.TempDir(), strings.NewReplacer("cs.", "yarn.scheduler.capacity.").Replace
	const trace = `{"job.id": "j1", "job.user": "amy", "job.queue.name": "a", "job.tasks": [{"container.duration.ms": 5000}]}
{"job.id": "j2", "job.user": "bob", "job.queue.name": "b", "job.tasks": [{"container.duration.ms": 90000}]}`
	for name, content := range map[string]string{"q.conf": twoQueues, "t.json": trace} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s, err := scenario.Parse(filepath.Join(dir, "s.yaml"), []byte("format: 1\n"+expand(text)))
	for _, flag := range flags {
		if key, value, _ := strings.Cut(expand(flag), "="); err == nil {
			err = s.Set(key, value)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func plansOf(t *testing.T, s *scenario.Scenario) (plans []*plan.Plan) {
	t.Helper()
	points, err := s.Points()
	if err != nil {
		t.Fatal(err)
	}
	for i := range points {
		p, err := plan.Compile(&points[i].Scenario)
		if err != nil {
			t.Fatal(err)
		}
		plans = append(plans, p)
	}
	return plans
}

// offered lists the first trial's applications, with what each holds or asks for.
func offered(t *testing.T, p *plan.Plan) (apps []string) {
	t.Helper()
	setup, err := p.Setup(0, 0)
	if err != nil {
		t.Fatal(err)
	}
	held := map[string]cluster.MB{}
	for _, app := range setup.Input.Apps {
		for _, h := range app.Submission().Holding {
			held[app.Submission().Queue] += h.Size.Memory
		}
	}
	for setup.Input.Trace != nil {
		app, err := setup.Input.Trace.Next()
		if err != nil {
			break
		}
		s := app.Submission()
		apps = append(apps, fmt.Sprint(s.At, s.Queue, s.Requested))
	}
	return append(apps, fmt.Sprint(held))
}

func digest(t *testing.T, p *plan.Plan) string {
	t.Helper()
	digest, err := p.LoadDigest()
	if err != nil || digest == "" {
		t.Fatalf("the digest is %q, %v", digest, err)
	}
	return digest
}

func TestAMadeUpLoadStaysTheSame(t *testing.T) {
	for _, made := range []string{"busy: 50%", "trace: {generate: {span: 5m}}"} {
		written := "hadoop: 3.3\nconf: q.conf\nnodes: {count: 10, memory: 16g, vcores: 16}\n" + made + "\n"
		base := plansOf(t, parse(t, written))[0]
		moved, err := base.WithNodeCount(30)
		if err != nil || len(moved.Nodes) != 30 {
			t.Fatal(err)
		}
		carried, err := plansOf(t, parse(t, "hadoop: 3.4\nconf: q.conf\nnodes: {count: 7, memory: 16g, vcores: 16}"))[0].WithLoadOf(base)
		if err != nil || len(carried.Nodes) != 7 {
			t.Fatal(err)
		}
		flagged := parse(t, written, "cs.root.a.capacity=2", "cs.root.b.capacity=98", "nodes=20")
		stored := *flagged
		plansOf(t, flagged)[0].Inline(&stored.Config)
		file, _ := stored.YAML()
		for name, plans := range map[string][]*plan.Plan{
			"flags":    plansOf(t, flagged),
			"stored":   plansOf(t, parse(t, strings.TrimPrefix(string(file), "format: 1\n"))),
			"stopped":  plansOf(t, parse(t, written, "cs.root.a.state=STOPPED")),
			"sweep":    plansOf(t, parse(t, written+"sweep: {nodes: [8, 40], cs.root.a.user-limit-factor: [1, 9]}")),
			"variants": plansOf(t, parse(t, written+"variants: [{name: x, settings: {cs.root.a.capacity: 60, cs.root.b.capacity: 40}}, {name: y}]")),
			"no count": plansOf(t, parse(t, strings.Replace(written, "count: 10, ", "", 1)+"sweep: {nodes: [10, 40]}")),
			"methods":  {moved, carried},
		} {
			for _, p := range plans {
				if digest(t, p) != digest(t, base) || !slices.Equal(offered(t, p), offered(t, base)) {
					t.Errorf("%s, %s: the load has changed", made, name)
				}
			}
		}
		for _, flags := range [][]string{{"nodes=20", "size-load=flags"}, {"nodes=20", "busy=50%"}, {"size-load=cell", "cs.root.a.state=STOPPED"}} {
			if p := plansOf(t, parse(t, written, flags...))[0]; digest(t, p) == digest(t, base) {
				t.Errorf("%s, %s: the load was not sized anew", made, flags)
			}
		}
	}
}

func TestOnlyTheClustersOwnReleaseIsToday(t *testing.T) {
	for text, want := range map[string]string{"": "sync,", "hadoop: 3.5": ",async"} {
		var got []string
		for _, p := range plansOf(t, parse(t, "conf: q.conf\nnodes: {count: 1, memory: 8g}\nsweep: {hadoop: [3.3.6, 3.5]}\n"+text)) {
			got = append(got, p.Today())
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%q: today is %q, want %q", text, got, want)
		}
	}
}

func TestQueueAndUserSelectUnlessThereIsARequest(t *testing.T) {
	const traced = "nodes: {count: 2}\ntrace: {file: t.json}"
	for _, c := range []struct{ text, flags, want string }{
		{traced, "queue=a", "{[a] []  false} []"},
		{traced, "user=bob", "{[] [bob]  false} []"},
		{traced, "queue=a containers=4", "{[] []  false} [a]"},
		{traced, "sleep=1s queue=a", "{[] []  false} [a]"},
		{"", "queue=a", "{[] []  false} [a]"},
		{"busy: 10%", "queue=default", "{[] []  false} [default]"},
	} {
		p := plansOf(t, parse(t, c.text, strings.Fields(c.flags)...))[0]
		var requests []string
		for _, group := range p.Listed.Groups {
			requests = append(requests, group.Specs[0].Queue)
		}
		if got := fmt.Sprint(p.Selection, requests); got != c.want {
			t.Errorf("%s: got %s, want %s", c.flags, got, c.want)
		}
	}
	for _, flags := range []string{"queue=c", "user=eve", "queue=a user=bob"} {
		if _, err := plan.Compile(parse(t, traced, strings.Fields(flags)...)); !input.IsError(err) || !strings.Contains(err.Error(), "no application") {
			t.Errorf("%s: got %v", flags, err)
		}
	}
}

func run(t *testing.T, p *plan.Plan) *record.Trial {
	t.Helper()
	setup, err := p.Setup(0, 0)
	if err != nil {
		t.Fatal(err)
	}
	setup.Allocator = record.Sync
	result, err := trial.Model{}.Run(t.Context(), setup)
	if err != nil {
		t.Fatal(err)
	}
	return &result
}

func TestBusyHoldsWhatItSays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 60 {
		share := 10 + random.IntN(91)
		text := fmt.Sprintf("hadoop: 3.3\nconf: q.conf\nbusy: %d%%\napps: {queue: b, containers: 0}\nnodes: [{count: 12, memory: %dg, vcores: %d}, {count: 8, memory: %dg, vcores: %d}]\nsettings: {%s}",
			share, 8+random.IntN(505), 2+random.IntN(100), 8+random.IntN(60), 2+random.IntN(30), pick(
				"", "cs.resource-calculator: DominantResourceCalculator", "cs.root.b.maximum-capacity: 80, cs.root.a.maximum-capacity: 20",
				"cs.root.a.state: STOPPED, cs.root.b.maximum-capacity: 80", "cs.root.a.accessible-node-labels: gpu, cs.root.a.default-node-label-expression: gpu",
				"cs.resource-calculator: DominantResourceCalculator, yarn.scheduler.minimum-allocation-vcores: 3"))
		p := plansOf(t, parse(t, text))[0]
		var memory, vcores float64
		if n, err := fmt.Sscanf(p.Assumption, "Made-up applications hold %f%% of the cluster's memory and %f%%", &memory, &vcores); n == 0 {
			t.Fatal(p.Assumption, err)
		}
		actual := 0.0
		for _, point := range run(t, p).Usage.Cluster {
			actual = max(actual, 100*point.Value)
		}
		admits := slices.ContainsFunc(p.Notes, func(note string) bool { return strings.Contains(note, "keep that load below") })
		if math.Abs(actual-memory) > 1 || !admits && math.Abs(max(memory, vcores)-float64(share)) > 5.5 {
			t.Errorf("%s\nholds %.1f%%, and says: %s %s", text, actual, p.Assumption, p.Notes)
		}
	}
}

func TestBusyFillsNodesWithMuchMemoryForEachVCore(t *testing.T) {
	p := plansOf(t, parse(t, "", "nodes=30", "node-memory=512g", "node-vcores=32", "cs.resource-calculator=DominantResourceCalculator", "busy=85%"))[0]
	if held := run(t, p).Usage.Cluster; !strings.Contains(p.Assumption, "85.0% of the cluster's memory,") || math.Abs(held[0].Value-0.85) > 0.01 {
		t.Errorf("holds %v, and says: %s", held, p.Assumption)
	}
}
