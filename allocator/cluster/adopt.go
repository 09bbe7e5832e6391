package cluster

import "fmt"

// Held is a number of equal containers that already run on one node.
type Held struct {
	Node   NodeID
	Size   Resources
	Count  int
	Master bool
	// Borrowed says that they were asked for in the default partition, whichever their node is in.
	Borrowed bool
}

// Adopt gives an application, under one key, its master or else its other containers among those
// that were placed before the trial began. Only the nodes' sizes bind them: whatever limits let them
// in may have changed since. It is for the control goroutine.
func (cm *Committer) Adopt(app *App, key AskKey, holding []Held, masters bool) error {
	type kind struct {
		size      Resources
		partition Partition
		borrowed  bool
	}
	asks := map[kind]*Ask{}
	var ask *Ask
	var last kind
	cm.claimed = cm.claimed[:0]
	// Neighbours of one kind are charged in one step.
	charge := func() {
		if count := len(cm.claimed); count > 0 {
			addAll(ask.usagesIn(last.partition), ask.size, count)
			app.outstanding += count
			cm.deliver(ask, 0, 0)
			app.Touch()
			cm.claimed = cm.claimed[:0]
		}
	}
	defer charge()
	for _, held := range holding {
		if held.Master != masters || held.Count == 0 {
			continue
		}
		if int(held.Node) >= len(cm.cluster.byID) {
			return fmt.Errorf("%s holds containers on node %d, which does not exist", app.Name, held.Node+1)
		}
		node := cm.cluster.byID[held.Node]
		if k := (kind{held.Size, node.Partition, held.Borrowed}); ask == nil || k != last {
			charge()
			if ask, last = asks[k], k; ask == nil {
				spec := AskSpec{AskKey: key, Size: k.size, Partition: k.partition, Master: masters}
				if k.borrowed {
					spec.Partition = 0
				}
				ask = app.newAsk(spec)
				asks[k] = ask
			}
		}
		if got := node.claim(ask.size, held.Count, &node.limit, &cm.Retries); got < held.Count {
			node.add(ask.size, -got)
			return fmt.Errorf("%d containers of %v held by %s do not fit on node %d", held.Count, held.Size, app.Name, node.ID+1)
		}
		for range held.Count {
			cm.claimed = append(cm.claimed, node)
		}
	}
	return nil
}
