package tables

import (
	"slices"
	"strconv"

	"allocbench/internal/doc"
	"allocbench/internal/record"
)

// CSV is the whole run as one rectangle for CSV: a row per cell, with unrounded figures in
// base units. Its columns depend on nothing but the swept keys.
func CSV(scenario string, cells []*record.Cell, partial bool) *doc.Table {
	swept := record.AxesOf(cells).Only(record.BySweep)
	header := []string{"scenario", "variant"}
	for _, axis := range swept {
		header = append(header, axis.Key)
	}
	header = append(header, "target", "allocator", "apps", "requested", "granted", "limited_by", "trials", "unfinished", "partial")
	for _, timing := range []string{"full_allocation", "acquired", "ready", "runtime"} {
		header = append(header, timing+"_n", timing+"_mean_s", timing+"_stdev_s", timing+"_p50_s", timing+"_p95_s", timing+"_p99_s")
	}
	table := doc.NewTable(append(header, "grants_per_s", "container_wait_s", "app_wait_s", "killed", "published_run", "published_s")...)
	for _, c := range cells {
		row := append([]string{scenario, c.Variant}, swept.Of(c)...)
		row = append(row, string(c.Target), c.Allocator, strconv.Itoa(len(c.Apps)), strconv.Itoa(c.Requested), strconv.Itoa(c.Granted),
			causeText(c.LimitedBy), strconv.Itoa(len(c.Trials)), strconv.Itoa(c.Unfinished), strconv.FormatBool(partial))
		for _, stat := range []*record.Stat{c.FullAllocation, c.Acquired, c.Ready, c.Runtime} {
			row = append(row, statFields(stat)...)
		}
		killed := c.SampleContention(func(x *record.Contention) (float64, bool) { return float64(x.Killed), true })
		for _, sample := range []record.Sample{c.Sample(record.GrantRate), record.ContainerWait.Of(c), record.ApplicationWait.Of(c), killed} {
			mean := ""
			if len(sample.Values) > 0 {
				mean = exact(sample.Mean())
			}
			row = append(row, mean)
		}
		if len(c.Published) == 0 {
			table.Row(row...)
		}
		for _, figure := range c.Published {
			table.Row(append(slices.Clip(row), figure.Run, exact(figure.Runtime))...)
		}
	}
	return table
}

func statFields(s *record.Stat) []string {
	if s == nil {
		return []string{"0", "", "", "", "", ""}
	}
	return append([]string{strconv.Itoa(s.N)}, Unrounded(&s.Mean, &s.Stdev, s.P50, s.P95, s.P99)...)
}

// Unrounded writes figures for CSV. A nil one is left blank.
func Unrounded[F ~float64](values ...*F) []string {
	var fields []string
	for _, value := range values {
		field := ""
		if value != nil {
			field = exact(*value)
		}
		fields = append(fields, field)
	}
	return fields
}

func exact[F ~float64](value F) string { return strconv.FormatFloat(float64(value), 'g', 10, 64) }
