package scenario_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"allocbench/internal/input"
	"allocbench/internal/runner"
	"allocbench/internal/scenario"
)

func prepare(text string) error {
	s, err := scenario.Parse("s.yaml", []byte(text))
	if err != nil {
		return err
	}
	_, err = runner.Prepare(s)
	return err
}

func mustYAML(t testing.TB, s *scenario.Scenario) string {
	t.Helper()
	file, err := s.YAML()
	if err != nil {
		t.Fatal(err)
	}
	return string(file)
}

func TestBadScenariosNameTheLineAndTheFix(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	for text, want := range map[string]string{
		"nodez: 3":                         `s.yaml:2: unknown key "nodez"; did you mean nodes?`,
		"nodes:\n  Count: 3":               `s.yaml:3: unknown key "Count"; did you mean count?`,
		"nodes: 3":                         `s.yaml:2: nodes takes lines of the form key: value`,
		"nodes:\n  count: 0":               `s.yaml:3: count: 0 is out of range`,
		"nodes:\n\tcount: 1":               `s.yaml:3: not valid YAML`,
		"nodes: [{count: 1}, {vcores: 2}]": `s.yaml:2: this group of nodes needs a count`,
		"nodes: {memory: 1.0001g}":         `not a whole number of MB; write 1024m or 1025m`,
		"nodes: {memory: '1,5g'}":          `"1,5g" is not a size`,
		"nodes: {memory: 1 024}":           `"1 024" is not a size`,
		"trials: 1.5":                      `s.yaml:2: trials: "1.5" is not a whole number`,
		"trials: 1\ntrials: 2":             `s.yaml:3: "trials" is already given on line 2`,
		"trials:":                          `s.yaml:2: trials has no value`,
		"containers: []":                   `s.yaml:2: containers is an empty list`,
		"containers: [2, -1]":              `-1 is out of range`,
		"deadline: 60":                     `write one with its unit`,
		"deadline: forever":                `every trial has to end`,
		"warmup: 1s":                       `a warmup needs a window`,
		"busy: 85":                         `is not a share`,
		"---\nname: b":                     `a second YAML document`,
		"name: &a [*a]":                    `nested more than 32 deep`,
		bomb:                               `more than 500000 values`,

		"nodes: [{count: 100000}, {count: 1}]":        `limit of 100000 nodes`,
		"nodes: {resources: {a: 1, b: 1, c: 1}}":      `can have 2 resources`,
		"apps:\n- resources: {gpu: 1}":                `s.yaml:3: no node has the resource "gpu"`,
		"apps:\n- name: a\n  memory: 129g":            `s.yaml:4: a container of 132096 MB, 1 vcores fits on no node`,
		"apps: [{master: {vcores: 49}}]":              `a master of 1024 MB, 49 vcores fits on no node`,
		"apps: [{name: a}, {name: a}]":                `two applications are named "a"`,
		"apps: {prefer: 3}":                           `there is no node 3`,
		"apps: {driver: churn}":                       `needs a window`,
		"apps: {driver: spark, master: {memory: 1g}}": `Spark sizes its own master`,
		"apps: {settings: {yarn.acl.enable: true}}":   `own settings are Spark's`,
		"containers: 3\napps: {containers: 2}":        `no application takes this count`,
		"settings:\n  spark.executor.memroy: 2g":      `s.yaml:3: unknown setting "spark.executor.memroy"; did you mean spark.executor.memory?`,
		"events: {at: 1s, do: kill-app, app: x}":      `no application is named "x"`,
		"events: {at: 1s, do: lose-node}":             `lose-node needs the key "node"`,
		"events: {at: 1s, do: lose-node, node: 3}":    `there is no node 3`,
		"events: {do: lose-node, node: 0, for: 1s}":   `lose-node takes no for`,
		"events: {at: 1s, do: add-nodes}":             `did you mean add-node?`,
		"variants: [{name: a}, {name: a}]":            `a name of its own`,
		"fitted: {variants: a, settings: b}":          `no variant is named "a"`,
		"variants: {name: a}\nfitted: {variants: a}":  `s.yaml:3: an entry under fitted needs`,
		"apps:\n- jobs: {task-time: 1s}":              `s.yaml:3: a job needs a count of tasks`,
		"apps:\n- jobs: {tasks: 1, at: forever}":      `s.yaml:3: a job needs`,
		"sweep: {allocator: [sync, async]}":           `use --allocator`,
		"sweep: {node: [1, 2]}":                       `did you mean nodes?`,
	} {
		if err := prepare("format: 1\n" + text); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gives %v, want %s", text, err, want)
		}
	}
	for text, want := range map[string]string{
		"":                        "the file is empty",
		"name: a":                 `"format: 1"`,
		"format: 2\nnew-key: 1":   "use a newer benchrun",
		"<configuration/>":        "with --conf",
		"just some words in here": "lines of the form key: value",
	} {
		if err := prepare(text); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestUnitsAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]scenario.Memory{
		"2048": 2048, "2g": 2048, "2G": 2048, "2 GB": 2048, "2GiB": 2048, "2Gi": 2048, "2\u00a0gb": 2048,
		"1.5g": 1536, "512M": 512, "1t": 1 << 20, "2048k": 2,
	} {
		var got scenario.Memory
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%q is %v (%v), want %v", text, got, err, want)
		}
	}
	for text, want := range map[string]time.Duration{
		"0": 0, "1s": time.Second, "1 Sec": time.Second, ".5s": 500 * time.Millisecond, "200µs": 200 * time.Microsecond,
		"2 min": 2 * time.Minute, "1h 30m": 90 * time.Minute, "1d": 24 * time.Hour, "Forever": time.Duration(scenario.Forever),
	} {
		var got scenario.Duration
		if err := got.UnmarshalText([]byte(text)); err != nil || time.Duration(got) != want {
			t.Errorf("%q is %v (%v), want %v", text, got, err, want)
		}
	}
}

const everyKey = `format: 1
name: <b>a|b</b>
about: "two\nlines"
hadoop: 3.10
targets: [model, live]
trials: 010
seed: 7
deadline: 2 h
nodes:
  - &big {count: 2, memory: 1.5g, vcores: 4, resources: {yarn.io/gpu: 2}, rack: r1}
  - {<<: *big, count: 1, rack: r2}
settings:
  yarn.scheduler.capacity.root.queues: [a, b]
  yarn.scheduler.capacity.root.a.capacity: [memory=1024, vcores=1]
  yarn.scheduler.capacity.root.acl_submit_applications: " "
  yarn.admin.acl: "*"
  spark.scheduler.pool: "null"
containers: [1, 2]
apps:
  - {name: a, count: 2, queue: [a, b], user: u, groups: g, priority: -1, submit: 1s, every: 2s, containers: 0, sleep: 0, master: {start: 1s}}
  - {jobs: {tasks: 2, task-time: 1s, dataframe: yes}, settings: {spark.executor.cores: 2}, sleep: forever, background: true, prefer: 0, strict: true}
events:
  - {at: 0, do: lose-node, node: 0}
variants:
  - {name: v, containers: 2, published: {allocator: sync, containers: 2, runtime: 23.8149s, run: 1}}
fitted: {variants: v, settings: benchrun.spark.exit}
sweep: {nodes: "1,2"}
`

func TestAScenarioReadsBackAsItWasWritten(t *testing.T) {
	s, err := scenario.Parse("s.yaml", []byte(everyKey))
	if err != nil {
		t.Fatal(err)
	}
	again, err := scenario.Parse("s.yaml", []byte(mustYAML(t, s)))
	if err != nil {
		t.Fatal(err)
	}
	isPlace := func(p cmp.Path) bool {
		return slices.Contains([]string{".origin", ".Place", ".unswept", ".first"}, p.Last().String())
	}
	if diff := cmp.Diff(s, again, cmp.FilterPath(isPlace, cmp.Ignore())); diff != "" {
		t.Error(diff)
	}
	got := fmt.Sprintln(s.Hadoop, s.Trials, s.Nodes[1].Count, s.Nodes[1].Memory, s.Nodes[1].Rack, s.Settings[0].Value, s.Settings[1].Value, s.Sweep[0].Values)
	if want := "3.10 10 1 1536m r2 a,b [memory=1024,vcores=1] [1 2]\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestAFileFromWindowsWithPathsBesideIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(path, []byte("\ufeffformat: 1 \r\nconf: etc\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := scenario.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if s.Name != "mine" || s.Conf[0] != filepath.Join(filepath.Dir(path), "etc") {
		t.Errorf("got name %q and conf %q", s.Name, s.Conf)
	}
}

// FuzzParse checks that any file is either bad input or reads back as it is written.
func FuzzParse(f *testing.F) {
	f.Add([]byte(everyKey))
	for _, name := range scenario.Builtins() {
		file, _ := scenario.Builtin(name)
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		s, err := scenario.Parse("s.yaml", file)
		if err != nil {
			if !input.IsError(err) {
				t.Fatal(err)
			}
			return
		}
		written := mustYAML(t, s)
		again, err := scenario.Parse("s.yaml", []byte(written))
		if err != nil {
			t.Fatalf("%v in\n%s", err, written)
		}
		if diff := cmp.Diff(written, mustYAML(t, again)); diff != "" {
			t.Fatal(diff)
		}
		if strings.Contains(written, "conf:") || strings.Contains(written, "snapshot:") || strings.Contains(written, "trace:") {
			return // these would read files, or generate a long trace
		}
		if _, err := runner.Prepare(s); err != nil && !input.IsError(err) {
			t.Fatal(err)
		}
	})
}
