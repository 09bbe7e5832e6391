package results

import "allocbench/internal/doc"

// newTable starts a table with a column for each axis, and then the given ones.
func newTable(a Axes, columns ...string) *doc.Table {
	var header []string
	for _, axis := range a {
		header = append(header, axis.Name)
	}
	return doc.NewTable(append(header, columns...)...)
}

// cellRow starts a row of such a table, and marks the allocator that the user has today.
func cellRow(a Axes, c *Cell, rest ...string) []string {
	row := axisValues(a, c)
	for i, axis := range a {
		if axis.Kind == ByAllocator && c.Today {
			row[i] += " (today)"
		}
	}
	return append(row, rest...)
}

func axisValues(a Axes, c *Cell) []string {
	values := make([]string, len(a))
	for i, axis := range a {
		values[i] = axis.Value(c)
	}
	return values
}

// meaning says what figures from the target are evidence of.
func meaning(t Target) string {
	switch t {
	case Model:
		return "predicts what Hadoop would do"
	case Live:
		return "measures our own allocator on this machine"
	case Hadoop:
		return "measures a real ResourceManager"
	}
	return "unknown to this version"
}

// Format writes a value of the measure.
func FormatValue(m Measure, value float64) string {
	if m.IsTime {
		return doc.Duration(value)
	}
	return doc.Number(value)
}

// formatMeasure writes the measure's mean in a cell.
func formatMeasure(m Measure, c *Cell) string {
	return formatMean(c, m.Of(c), func(v float64) string { return FormatValue(m, v) })
}

// meanTime writes the mean of times sampled from the cell's trials.
func meanTime(c *Cell, sample Sample) string { return formatMean(c, sample, doc.Duration) }

// formatMean marks a mean for which some trials gave no value.
func formatMean(c *Cell, sample Sample, format func(float64) string) string {
	switch {
	case len(sample.Values) == 0:
		return absence(c)
	case sample.Missing > 0:
		return format(sample.Mean()) + incompleteMark
	}
	return format(sample.Mean())
}

// absence is the word for a time that came in no trial. Only a trial that ran to its end can show "never".
func absence(c *Cell) string {
	if c.Unfinished > 0 {
		return "cut off"
	}
	return doc.Never
}

const (
	incompleteMark = "*"
	incompleteNote = "* Some trials never got there. A mean leaves them out; percentiles and verdicts rank them worst."
)

// quantile writes one of q's figures, or a dash if q has no samples.
func quantile(q Quantiles, figure Seconds) string {
	if q.N == 0 {
		return doc.None
	}
	return doc.Duration(figure)
}
