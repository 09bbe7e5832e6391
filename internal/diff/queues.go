package diff

import (
	"reflect"
	"slices"

	"allocbench/internal/confview"
)

// Queue is one queue's part of one partition. Before or After is nil if that side lacks it.
type Queue struct {
	Path      string          `json:"queue"`
	Partition string          `json:"partition,omitempty"`
	Before    *confview.Queue `json:"before"`
	After     *confview.Queue `json:"after"`
}

// Limits returns a queue's guarantee, maximum, user limit and AM limit.
func Limits(q *confview.Queue) [4]confview.Amount {
	if q == nil {
		return [4]confview.Amount{}
	}
	return [4]confview.Amount{q.Share, q.Maximum, q.PerUser, q.Masters}
}

// Changed reports whether the queue differs in effect, however it is written.
func (q Queue) Changed() bool {
	return q.Before == nil || q.After == nil || !reflect.DeepEqual(Limits(q.Before), Limits(q.After)) ||
		!reflect.DeepEqual(q.Before.Minimum, q.After.Minimum) ||
		q.Before.Leaf != q.After.Leaf || q.Before.Ordering != q.After.Ordering || !slices.Equal(q.Before.Remarks, q.After.Remarks)
}

// pairQueues keeps the old order, and then that of the queues which are new.
func pairQueues(before, after []confview.Queue) (queues []Queue) {
	index := map[[2]string]int{}
	for i, q := range before {
		index[[2]string{q.Partition, q.Path}] = i
		queues = append(queues, Queue{Path: q.Path, Partition: q.Partition, Before: &before[i]})
	}
	for i, q := range after {
		if at, both := index[[2]string{q.Partition, q.Path}]; both {
			queues[at].After = &after[i]
		} else {
			queues = append(queues, Queue{Path: q.Path, Partition: q.Partition, After: &after[i]})
		}
	}
	return queues
}
