package results

import (
	"fmt"
	"slices"

	"allocbench/internal/doc"
)

func (v view) latency() doc.Section {
	cells := Where(v.cells, (*Cell).IsRequest)
	shared := slices.ContainsFunc(cells, (*Cell).IsShared)
	if len(cells) == 0 || shared && !slices.ContainsFunc(cells, (*Cell).EverFull) {
		return doc.Section{}
	}
	// The containers column stands where its axis would, and also tells of a shortfall.
	axes, allocator := v.axes.Without(ByContainers, ByAllocator), v.axes.Only(ByAllocator)
	table := newTable(axes, "containers", "allocator", "mean", "stdev", "p50", "p95", "p99", "missed", "limited by")
	for _, c := range cells {
		row := append(cellRow(axes, c, c.Shortfall()), cellRow(allocator, c, formatMeasure(FullAllocationTime, c))...)
		if stat := c.FullAllocation; stat != nil {
			stdev, absent := doc.None, absence(c)
			if stat.N > 1 {
				stdev = doc.Duration(stat.Stdev)
			}
			row = append(row, stdev, timeOr(stat.P50, absent), timeOr(stat.P95, absent), timeOr(stat.P99, absent),
				unlessZero(stat.Missing, func(n int) string { return fmt.Sprintf("%d of %d", n, len(c.Trials)) }))
		} else {
			row = append(row, doc.None, doc.None, doc.None, doc.None, "")
		}
		table.Row(append(row, causeText(c.LimitedBy))...)
	}
	explanation := "From the first ask to the last grant"
	if shared {
		explanation += ", for the slowest application"
	}
	return tableSection("Time to full allocation", explanation+"; "+trialCount(cells)+" a row.", table, doc.List(v.limits(cells)...))
}

// speedUp sets each cell under async against its twin under sync.
func (v view) speedUp() doc.Section {
	measure, axes := Headline(v.cells), v.axes.Without(ByAllocator)
	pairs := PairUp(v.cells, ByAllocator, Sync, Async)
	if measure.Name == ContainersGranted.Name || !slices.ContainsFunc(pairs, func(p Pair) bool { _, ok := p.SpeedUp(measure); return ok }) {
		return doc.Section{}
	}
	table := newTable(axes, Sync, Async, "saved", "speed-up", "95% interval", "runtime saved")
	var advice doc.Block
	for _, p := range pairs {
		ratio, ok := p.SpeedUp(measure)
		speedUp, interval := doc.None, doc.None
		if ok {
			speedUp = factor(ratio.Value)
			if low, high, known := ratio.Interval(Alpha); known {
				interval = doc.Number(low) + " to " + doc.Number(high)
			} else {
				advice = doc.Text("One trial gives no interval; use --trials 5 or more.")
			}
		}
		table.Row(cellRow(axes, p.Base, meanOrShortfall(p.Base, measure), meanOrShortfall(p.Other, measure), saved(p, measure), speedUp, interval,
			saved(p, RuntimeTime))...)
	}
	return tableSection("Async against sync",
		fmt.Sprintf("The %s, averaged over trials. An interval that includes 1 shows no difference.", measure.Name), table, advice)
}

// meanOrShortfall is the cell's mean or, for a request that was never met, how far it got.
func meanOrShortfall(c *Cell, measure Measure) string {
	if measure.Name == FullAllocationTime.Name && !c.EverFull() && c.Granted < c.Requested {
		return c.Shortfall()
	}
	return formatMeasure(measure, c)
}

// saved is how much sooner the other cell is than the base. It is blank unless all trials have the time.
func saved(p Pair, measure Measure) string {
	base, other := measure.Of(p.Base), measure.Of(p.Other)
	if !measure.IsTime || !base.Complete() || !other.Complete() {
		return ""
	}
	return doc.Duration(base.Mean() - other.Mean())
}

// stages follows one application from its first grant to its end.
func (v view) stages() doc.Section {
	cells := Where(v.cells, func(c *Cell) bool {
		return c.IsRequest() && !c.IsShared() && (v.detailed || len(c.Published) == 0)
	})
	if !AnyApp(cells, func(app *AppTrial) bool { return app.FirstGrant != nil }) {
		return doc.Section{}
	}
	table := newTable(v.axes, "first grant", "full allocation", "acquired", "ready", "runtime")
	for _, c := range cells {
		row := cellRow(v.axes, c)
		for _, timing := range []Timing{FirstGrant, FullAllocation, Acquired, Ready, Runtime} {
			row = append(row, meanTime(c, c.Times(timing)))
		}
		table.Row(row...)
	}
	return tableSection("From first grant to finish",
		"Means from the first ask, but runtime from submission. Acquired is when the last container was collected, "+
			"and ready when it was running; an application may end before either.", table)
}

// cost is what the ResourceManager did to get the result.
func (v view) cost() doc.Section {
	if !v.detailed {
		return doc.Section{}
	}
	table := newTable(v.axes, "heartbeats", "offers", "allocate calls", "rejected proposals", "load (cores)", "packing")
	for _, c := range Where(v.cells, (*Cell).IsRequest) {
		count := func(of func(*Work) int64) string {
			return unlessZero(c.MeanOf(func(t *Trial) float64 { return float64(of(&t.Work)) }), amount)
		}
		table.Row(cellRow(v.axes, c,
			count(func(w *Work) int64 { return w.Heartbeats }),
			count(func(w *Work) int64 { return w.Offers }),
			count(func(w *Work) int64 { return w.AllocateCalls }),
			count(func(w *Work) int64 { return w.Rejected }),
			unlessZero(c.MeanOf(func(t *Trial) float64 { return t.Work.Load }), doc.Number),
			unlessZero(c.MeanOf(func(t *Trial) float64 { return t.Packing }), twoDecimals))...)
	}
	return tableSection("What it cost",
		"Means per trial. Packing is the fullest node's share of the containers over an even share: 1 is even.", table)
}
