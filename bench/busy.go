package bench

import (
	"fmt"

	"allocbench/internal/doc"
	"allocbench/internal/snapshot"
)

// addBusyLoad fills a share of the cluster with other people's applications.
func (c *Cell) addBusyLoad() error {
	share := float64(c.Scenario.Busy)
	if share == 0 {
		return nil
	}
	limits, err := snapshot.LimitsOf(c.Settings, c.Extras)
	if err != nil {
		return err
	}
	busy := snapshot.NewBusy(share, c.Nodes, limits)
	apps, held := busy.Apps(0)
	if err := snapshot.Check(apps, c.Nodes, c.Settings, c.Extras); err != nil {
		return err
	}
	c.assume(fmt.Sprintf("Made-up applications hold %s of the cluster's memory, spread over its queues and nodes", doc.Percent(held)))
	if held < share-0.05 {
		c.Notes = append(c.Notes, fmt.Sprintf("The queues' limits, or the size of a container, keep that load below the %s asked for.", c.Scenario.Busy))
	}
	c.busy = busy
	return nil
}
