package tables

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/url"
	"strings"

	"allocbench/internal/doc"
	"allocbench/internal/record"
)

// WriteBenchfmt writes a line per trial in Go's benchmark format, which benchstat reads. Prose goes
// in comments.
func WriteBenchfmt(w io.Writer, scenario string, machine record.Machine, cells []*record.Cell, comments ...doc.Section) error {
	var prose bytes.Buffer
	if err := doc.WriteText(&prose, comments...); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for line := range strings.Lines(prose.String()) {
		fmt.Fprintln(out, strings.TrimSpace("# "+line))
	}
	if len(cells) > 0 && machine.OS != "" {
		fmt.Fprintf(out, "goos: %s\ngoarch: %s\n", doc.Line(machine.OS), doc.Line(machine.Arch))
	}
	axes := record.AxesOf(cells)
	for _, c := range cells {
		// Escaping keeps spaces and slashes in users' names from splitting the benchmark's name.
		name := "BenchmarkRun/scenario=" + url.QueryEscape(scenario)
		for _, axis := range axes {
			if value := axis.Value(c); value != "" {
				name += "/" + url.QueryEscape(axis.Name) + "=" + url.QueryEscape(value)
			}
		}
		for i := range c.Trials {
			fmt.Fprintln(out, name, 1, strings.Join(benchValues(c.Trials[i:i+1]), " "))
		}
	}
	return out.Flush()
}

// benchValues lists the values and units of one trial. A time that never came is left out, so the
// counts beside it say that something is missing.
func benchValues(trial []record.Trial) []string {
	c := &record.Cell{Trials: trial}
	var fields []string
	add := func(unit string, sample record.Sample) {
		if sample.Complete() {
			fields = append(fields, exact(sample.Values[0]), unit)
		}
	}
	add("grants/s", record.Throughput.Of(c))
	add("p99-latency-sec", record.TailLatency.Of(c))
	add("retries/grant", record.OfSteady(func(s *record.Steady) float64 { return s.RetriesPerGrant })(c))
	add("allocs/grant", record.OfSteady(func(s *record.Steady) float64 { return s.AllocsPerGrant })(c))
	add("container-wait-sec", record.ContainerWait.Of(c))
	add("app-wait-sec", record.ApplicationWait.Of(c))
	if trial[0].Steady == nil && len(trial[0].Apps) > 0 {
		add("full-allocation-sec", c.Times(record.FullAllocation))
		add("acquired-sec", c.Times(record.Acquired))
		add("ready-sec", c.Times(record.Ready))
		add("runtime-sec", c.Times(record.Runtime))
		add("granted", record.ContainersGranted.Of(c))
	}
	if trial[0].Outcome == record.Deadline || len(fields) == 0 {
		fields = append(fields, "1", "unfinished")
	}
	return fields
}
