package runner

import (
	"context"

	"allocbench/internal/hadoop"
	"allocbench/internal/hadoop/daemon"
)

// runOnHadoop runs trials one at a time on a stock ResourceManager.
func (r *runner) runOnHadoop(ctx context.Context, tasks []*task) error {
	batches, err := byProcess(tasks)
	if err != nil {
		return err
	}
	target := &hadoop.Target{Launcher: hadoop.Launcher{Say: r.announce}}
	defer target.Close()
	for _, batch := range batches {
		for _, t := range interleaved(batch) {
			if err := r.runOne(ctx, target, t); err != nil {
				return err
			}
		}
	}
	return nil
}

// byProcess groups the trials that one ResourceManager process can run.
func byProcess(tasks []*task) (batches [][]*task, err error) {
	batchOfCell, batchOfKey := map[*Cell]int{}, map[string]int{}
	for _, t := range tasks {
		if _, known := batchOfCell[t.cell]; !known {
			key, err := t.cell.startupKey()
			if err != nil {
				return nil, err
			}
			if _, known := batchOfKey[key]; !known {
				batchOfKey[key], batches = len(batches), append(batches, nil)
			}
			batchOfCell[t.cell] = batchOfKey[key]
		}
		batches[batchOfCell[t.cell]] = append(batches[batchOfCell[t.cell]], t)
	}
	return batches, nil
}

// startupKey stands for the settings that a ResourceManager reads only when it starts. It refuses a
// cell that Hadoop cannot run.
func (c *Cell) startupKey() (string, error) {
	if _, err := daemon.Release(c.Settings.Version()); err != nil {
		return "", err
	}
	setup, err := c.Setup(0)
	if err != nil {
		return "", err
	}
	cluster, err := hadoop.ClusterOf(setup)
	if err != nil {
		return "", err
	}
	return cluster.StartupKey()
}
