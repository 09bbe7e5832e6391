package cluster

import "fmt"

// Audit recounts every account from the containers and reservations themselves. It also checks that
// no node is over its size and that every ask was either granted once or is still outstanding.
// No other goroutine may be using the cluster.
func (c *Cluster) Audit() error {
	counted := map[*Account]Resources{}
	count := func(a *Account, size Resources) { counted[a] = counted[a].Add(size) }
	perAsk, onNode, listed := map[*Ask]int64{}, make([]Resources, len(c.byID)), 0
	for container := range c.pool.inUse {
		onNode[container.Node.ID] = onNode[container.Node.ID].Add(container.Ask.Size)
		if container.State != Stopping {
			perAsk[container.Ask]++
			listed++
		}
	}
	for ask, n := range perAsk {
		count(&ask.App.Account, ask.Size.Times(n))
		for _, meter := range ask.meters {
			count(&meter.Account, ask.Size.Times(n))
		}
	}
	for _, node := range c.byID {
		if node.Used() != onNode[node.ID] {
			return fmt.Errorf("audit: node %d has %v on its books but containers of %v", node.ID, node.Used(), onNode[node.ID])
		}
		if !node.CouldHold(node.Used()) {
			return fmt.Errorf("audit: node %d holds %v, more than its %v", node.ID, node.Used(), node.Size)
		}
		if r := node.Reservation(); r != nil {
			for _, meter := range r.Ask.meters {
				count(&meter.Reserved, r.Ask.Size)
				if c.options.ChargeReservations {
					count(&meter.Account, r.Ask.Size)
				}
			}
		}
	}
	for _, q := range c.queues {
		if err := auditMeters("queue "+q.Path, q.Usage, counted); err != nil {
			return err
		}
		for _, user := range q.users {
			if err := auditMeters("user "+user.Name+" in "+q.Path, user.Usage, counted); err != nil {
				return err
			}
		}
	}
	for _, app := range c.Apps(nil) {
		held, err := app.audit(counted[&app.Account])
		if err != nil {
			return err
		}
		listed -= held
	}
	if listed != 0 {
		return fmt.Errorf("audit: %d containers belong to no application", listed)
	}
	return nil
}

func auditMeters(scope string, meters []Usage, counted map[*Account]Resources) error {
	for p := range meters {
		for _, account := range []*Account{&meters[p].Account, &meters[p].Reserved} {
			if account.Used() != counted[account] {
				return fmt.Errorf("audit: %s has %v on its books but holds %v", scope, account.Used(), counted[account])
			}
		}
	}
	return nil
}

// audit returns how many containers the application holds.
func (a *App) audit(counted Resources) (int, error) {
	held := len(a.Containers(nil))
	if a.Used() != counted {
		return 0, fmt.Errorf("audit: application %s has %v on its books but holds %v", a.Name, a.Used(), counted)
	}
	inAsks, inTotals := 0, 0
	for _, ask := range a.Asks() {
		inAsks += ask.Pending()
	}
	for p := range a.partitions {
		inTotals += a.Pending(Partition(p))
	}
	if inAsks != a.owed || inTotals != a.owed {
		return 0, fmt.Errorf("audit: application %s is owed %d containers but its asks say %d and its total %d",
			a.Name, a.owed, inAsks, inTotals)
	}
	return held, nil
}
