package results

import (
	"fmt"
	"math"
	"slices"

	"allocbench/internal/doc"
)

// Errors sums up how far figures lie from their references, as fractions of the references.
type Errors struct {
	N           int // comparisons made
	Missing     int // references with no figure to set against them
	Mean, Worst float64
	widest      float64 // the largest difference, in the measure's own unit
}

// add records one comparison and returns its signed error as text.
func (e *Errors) add(sample Sample, reference float64) string {
	if !sample.Complete() || reference <= 0 {
		e.Missing++
		return doc.None
	}
	signed := sample.Mean()/reference - 1
	e.N++
	e.Mean += (math.Abs(signed) - e.Mean) / float64(e.N)
	e.Worst = max(e.Worst, math.Abs(signed))
	e.widest = max(e.widest, math.Abs(sample.Mean()-reference))
	return doc.Change(signed)
}

func (e Errors) String() string {
	if e.N == 0 {
		return "no figure could be compared"
	}
	text := fmt.Sprintf("mean error %s, worst %s, over %s", doc.Percent(e.Mean), doc.Percent(e.Worst), doc.Plural(e.N, "figure"))
	if e.Missing > 0 {
		text += fmt.Sprintf(" (%d more could not be compared)", e.Missing)
	}
	return text
}

// PublishedErrors compares the cells' mean runtimes with every published figure.
func PublishedErrors(cells []*Cell) Errors {
	_, errors := publishedTable(cells, nil)
	return errors
}

func publishedTable(cells []*Cell, axes Axes) (*doc.Table, Errors) {
	var errors Errors
	repeated := slices.ContainsFunc(cells, func(c *Cell) bool { return len(c.Published) > 1 })
	table := newTable(axes, "run", "published", "runtime", "error", "full allocation")
	for _, c := range cells {
		for _, figure := range c.Published {
			run, allocation := "", meanOrShortfall(c, FullAllocationTime)
			if repeated {
				run = figure.Run
			}
			if c.LimitedBy != nil {
				allocation = string(*c.LimitedBy) + ": " + allocation
			}
			table.Row(cellRow(axes, c, run, doc.Duration(figure.Runtime), formatMeasure(RuntimeTime, c),
				errors.add(c.Times(Runtime), float64(figure.Runtime)), allocation)...)
		}
	}
	return table, errors
}

func (v view) published() doc.Section {
	table, errors := publishedTable(v.cells, v.axes)
	return tableSection("Runtime against published figures", "Runtime is from submission until the application ends.",
		table, doc.Text(capitalized(errors.String())+"."))
}

// againstHadoop sets the model beside the real ResourceManager, where a run has both.
func againstHadoop(cells []*Cell) doc.Section {
	pairs := PairUp(cells, ByTarget, string(Hadoop), string(Model))
	if len(pairs) == 0 {
		return doc.Section{}
	}
	measure, axes := Headline(cells), columnsFor(cells).Without(ByTarget)
	table, errors := hadoopTable(pairs, measure, axes)
	section := tableSection("Model against Hadoop ("+TargetLabel(pairs[0].Base)+")",
		fmt.Sprintf("The %s, averaged over trials. The error is the model's, as a share of Hadoop's figure.", measure.Name),
		table, doc.Text(capitalized(errors.String())+"."))
	section.Add(queuesAgainstHadoop(pairs, axes).Block())
	return section
}

func hadoopTable(pairs []Pair, measure Measure, axes Axes) (*doc.Table, Errors) {
	var errors Errors
	table := newTable(axes, "model", "hadoop", "difference", "error", "held at the end")
	for _, p := range pairs {
		hadoop, model := p.Base, p.Other
		difference, err, held := doc.None, doc.None, ""
		switch reference, predicted := measure.Of(hadoop), measure.Of(model); {
		case reference.Complete() && predicted.Complete():
			difference, err = FormatValue(measure, predicted.Mean()-reference.Mean()), errors.add(predicted, reference.Mean())
		case len(reference.Values)+len(predicted.Values) > 0:
			errors.Missing++
		}
		if hadoop.IsRequest() && (hadoop.IsShared() || !hadoop.EverFull() || !model.EverFull()) {
			held = "same"
			if !slices.EqualFunc(model.Apps, hadoop.Apps, func(a, b AppSummary) bool { return a.Held == b.Held }) {
				held = "differs"
			}
		}
		table.Row(cellRow(axes, model, meanOrShortfall(model, measure), meanOrShortfall(hadoop, measure), difference, err, held)...)
	}
	return table, errors
}

func queuesAgainstHadoop(pairs []Pair, axes Axes) *doc.Table {
	table := newTable(axes, "queue", "model p50", "hadoop p50", "error", "model p95", "hadoop p95", "error")
	for _, p := range pairs {
		predicted := map[string]QueueTrial{}
		for _, queue := range p.Other.Queues() {
			predicted[queue.Queue] = queue
		}
		for _, queue := range p.Base.Queues() {
			model, hadoop := predicted[queue.Queue].Wait, queue.Wait
			against := func(predicted, reference Seconds) []string {
				relative := doc.None
				if model.N > 0 && reference > 0 {
					relative = doc.Change(float64(predicted/reference) - 1)
				}
				return []string{quantile(model, predicted), quantile(hadoop, reference), relative}
			}
			table.Row(slices.Concat(cellRow(axes, p.Other, queue.Queue), against(model.P50, hadoop.P50), against(model.P95, hadoop.P95))...)
		}
	}
	return table
}
