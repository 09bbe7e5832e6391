package record

import (
	"cmp"
	"slices"
)

// Queues averages each queue of a trace over the cell's trials, the longest p95 wait first.
func (c *Cell) Queues() []QueueTrial {
	byName := map[string][]*QueueTrial{}
	for t := range c.Trials {
		for q := range c.Trials[t].Queues {
			queue := &c.Trials[t].Queues[q]
			byName[queue.Queue] = append(byName[queue.Queue], queue)
		}
	}
	var queues []QueueTrial
	for _, trials := range byName {
		queues = append(queues, meanQueue(trials))
	}
	slices.SortFunc(queues, func(a, b QueueTrial) int {
		return cmp.Or(cmp.Compare(b.Wait.P95, a.Wait.P95), cmp.Compare(a.Queue, b.Queue))
	})
	return queues
}

func meanQueue(trials []*QueueTrial) QueueTrial {
	var sum QueueTrial
	var waits, appWaits []Quantiles
	for _, queue := range trials {
		sum.Apps, sum.Unfinished = sum.Apps+queue.Apps, sum.Unfinished+queue.Unfinished
		sum.Containers, sum.Killed = sum.Containers+queue.Containers, sum.Killed+queue.Killed
		waits, appWaits = append(waits, queue.Wait), append(appWaits, queue.AppWait)
	}
	n := len(trials)
	return QueueTrial{
		Queue: trials[0].Queue, Apps: sum.Apps / n, Containers: sum.Containers / int64(n),
		// Rounding up keeps a rare loss from reading as none.
		Unfinished: (sum.Unfinished + n - 1) / n, Killed: (sum.Killed + int64(n) - 1) / int64(n),
		Wait: MeanQuantiles(waits), AppWait: MeanQuantiles(appWaits),
	}
}

// QueueSamples takes one figure of each queue from every trial in which some wait of that kind ended.
func (c *Cell) QueueSamples(wait func(*QueueTrial) Quantiles, figure func(Quantiles) Seconds) map[string]Sample {
	samples := map[string]Sample{}
	for t := range c.Trials {
		for i := range c.Trials[t].Queues {
			queue := &c.Trials[t].Queues[i]
			sample := samples[queue.Queue]
			sample.add(float64(figure(wait(queue))), wait(queue).N > 0)
			samples[queue.Queue] = sample
		}
	}
	return samples
}

// MeanQuantiles leaves out the trials in which no wait ended, since their zeros are not waits.
func MeanQuantiles(trials []Quantiles) (mean Quantiles) {
	trials = slices.DeleteFunc(trials, func(q Quantiles) bool { return q.N == 0 })
	n := Seconds(len(trials))
	for _, q := range trials {
		mean.N += q.N
		mean.Mean, mean.P50, mean.P95, mean.P99 = mean.Mean+q.Mean/n, mean.P50+q.P50/n, mean.P95+q.P95/n, mean.P99+q.P99/n
	}
	return mean
}
