package capacity

import (
	"maps"
	"slices"

	"allocbench/allocator/cluster"
)

// This file holds bugs of Hadoop's that decide who gets containers, and that the model shares.

// servesUnactivated reports whether an application gets containers before it is activated. Under
// size-based weights each ask of an unmanaged master re-sorts it into the leaf's order, wherever it was.
// See FairOrderingPolicy.demandUpdated.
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

// dropped is a user whose record Hadoop has dropped while applications of theirs still ran. That
// follows the end of one that max-parallel-apps held back, which lowers a count it never raised.
// The user is refused until something makes a new record, which starts from no usage.
type dropped struct {
	used   []cluster.Resources // by partition, when the record was dropped
	absent bool                // no submission has made a new one
}

// recreated reports whether a submission or a release has made a new record.
func (f *dropped) recreated(user *cluster.User) bool {
	for partition, used := range f.used {
		if user.Usage[partition].Used() != used {
			return true
		}
	}
	return !f.absent
}

// dropUserIfDone drops a leaf's record of a user once that counts no applications. See UsersManager.removeUser.
func (p *Policy) dropUserIfDone(q *queue, user *cluster.User) {
	if record := q.user(user.Name); record.pending+record.active != 0 {
		p.recreateUser(user)
		return
	}
	delete(q.users, user.Name)
	user.Activated.Swap(0)
	var lost *dropped
	if q.appsOf[user] > 0 {
		for _, app := range slices.Concat(q.active, q.pending, p.nonRunnable) {
			if app.User != user {
				continue
			}
			if app.UserDropped(); app.Active() {
				lost = &dropped{absent: true}
			}
		}
	}
	for partition := 0; lost != nil && partition < len(user.Usage); partition++ {
		lost.used = append(lost.used, user.Usage[partition].Used())
	}
	p.setDropped(user, lost)
}

// recreateUser notes that Hadoop has a record of a user again.
func (p *Policy) recreateUser(user *cluster.User) {
	if lost := p.layout.Load().dropped[user]; lost != nil && lost.absent {
		p.setDropped(user, &dropped{used: lost.used})
	}
}

func (p *Policy) setDropped(user *cluster.User, lost *dropped) {
	next := *p.layout.Load()
	if next.dropped[user] == lost {
		return
	}
	users := map[*cluster.User]*dropped{}
	maps.Copy(users, next.dropped)
	users[user], next.dropped = lost, users
	p.layout.Swap(&next)
}
