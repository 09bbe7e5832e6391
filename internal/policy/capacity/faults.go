package capacity

import (
	"maps"
	"slices"

	"allocbench/allocator/cluster"
)

// This file holds faults of Hadoop's that decide who gets containers, and that the model shares.

// servesUnactivated reports whether an application gets containers before it is activated. Under
// size-based weights each ask of an unmanaged master re-sorts it into the leaf's order, wherever it was.
func (q *queue) servesUnactivated(app *cluster.App) bool {
	return q.Ordering == Fair && q.SizeBasedWeight && app.Master.IsZero()
}

// countedTwice returns how many of a leaf's applications count double against maximum-applications,
// because they are in its order and still pending. Hadoop puts one there with the first offer that
// follows its ask. The model skips fruitless offers, so it counts those that hold something.
func (q *queue) countedTwice() (count int) {
	if !q.SizeBasedWeight {
		return 0
	}
	for _, app := range q.pending {
		if q.servesUnactivated(app) && !app.Used().Add(app.Reserved(app.Partition)).IsZero() {
			count++
		}
	}
	return count
}

// forgotten is a user whose record Hadoop has dropped while applications of theirs still ran. That
// follows the end of one that max-parallel-apps held back, which lowers a count it never raised.
// The user is refused until something makes a new record, which starts from no usage.
type forgotten struct {
	used   []cluster.Resources // by partition, when the record was dropped
	absent bool                // no submission has made a new one
}

// recalled reports whether a submission or a release has made a new record.
func (f *forgotten) recalled(user *cluster.User) bool {
	for partition, used := range f.used {
		if user.Usage[partition].Used() != used {
			return true
		}
	}
	return !f.absent
}

// dropUserIfDone drops a leaf's record of a user once that counts no applications.
func (p *Policy) dropUserIfDone(q *queue, user *cluster.User) {
	if record := q.user(user.Name); record.pending+record.active != 0 {
		p.recall(user)
		return
	}
	delete(q.users, user.Name)
	user.Activated.Swap(0)
	var lost *forgotten
	if q.appsOf[user] > 0 {
		for _, app := range slices.Concat(q.active, q.pending, p.heldBack) {
			if app.User != user {
				continue
			}
			if app.Strand(); app.Active() {
				lost = &forgotten{absent: true}
			}
		}
	}
	for partition := 0; lost != nil && partition < len(user.Usage); partition++ {
		lost.used = append(lost.used, user.Usage[partition].Used())
	}
	p.setForgotten(user, lost)
}

// recall notes that Hadoop has a record of a user again.
func (p *Policy) recall(user *cluster.User) {
	if lost := p.shape.Load().forgotten[user]; lost != nil && lost.absent {
		p.setForgotten(user, &forgotten{used: lost.used})
	}
}

func (p *Policy) setForgotten(user *cluster.User, lost *forgotten) {
	next := *p.shape.Load()
	if next.forgotten[user] == lost {
		return
	}
	users := map[*cluster.User]*forgotten{}
	maps.Copy(users, next.forgotten)
	users[user], next.forgotten = lost, users
	p.shape.Swap(&next)
}
