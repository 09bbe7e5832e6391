package results

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/url"
	"strings"

	"allocbench/internal/doc"
)

// writeBenchfmt writes a line per trial in Go's benchmark format, which benchstat reads. Prose goes
// in comments.
func (r *Run) writeBenchfmt(w io.Writer) error {
	var prose bytes.Buffer
	if err := doc.WriteText(&prose, append([]doc.Section{r.opening()}, r.Sections...)...); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for line := range strings.Lines(prose.String()) {
		fmt.Fprintln(out, strings.TrimSpace("# "+line))
	}
	cells := r.Measured()
	if len(cells) > 0 && r.Machine.OS != "" {
		fmt.Fprintf(out, "goos: %s\ngoarch: %s\n", doc.Line(r.Machine.OS), doc.Line(r.Machine.Arch))
	}
	axes := AxesOf(cells)
	for _, c := range cells {
		// Escaping keeps spaces and slashes in users' names from splitting the benchmark's name.
		name := "BenchmarkRun/scenario=" + url.QueryEscape(r.Name)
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
func benchValues(trial []Trial) []string {
	c := &Cell{Trials: trial}
	var fields []string
	add := func(unit string, sample Sample) {
		if sample.Complete() {
			fields = append(fields, exact(sample.Values[0]), unit)
		}
	}
	add("grants/s", Throughput.Of(c))
	add("p99-latency-sec", TailLatency.Of(c))
	add("retries/grant", OfSteady(func(s *Steady) float64 { return s.RetriesPerGrant })(c))
	add("allocs/grant", OfSteady(func(s *Steady) float64 { return s.AllocsPerGrant })(c))
	add("container-wait-sec", ContainerWait.Of(c))
	add("app-wait-sec", ApplicationWait.Of(c))
	if trial[0].Steady == nil && len(trial[0].Apps) > 0 {
		add("full-allocation-sec", c.Times(FullAllocation))
		add("acquired-sec", c.Times(Acquired))
		add("ready-sec", c.Times(Ready))
		add("runtime-sec", c.Times(Runtime))
		add("granted", ContainersGranted.Of(c))
	}
	if trial[0].Outcome == Deadline || len(fields) == 0 {
		fields = append(fields, "1", "unfinished")
	}
	return fields
}
