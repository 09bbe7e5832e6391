package conform

import (
	"context"
	"errors"
	"slices"

	"allocbench/internal/hadoop"
)

func (c Case) cluster() (hadoop.Cluster, error) {
	values, err := c.settings()
	return hadoop.Cluster{Settings: values, Extras: c.extras(), Nodes: c.specs(), Groups: c.Groups}, err
}

// record plays the case on a real ResourceManager.
func (c Case) record(ctx context.Context, launcher *hadoop.Launcher) (Transcript, error) {
	setup, err := c.cluster()
	if err != nil {
		return Transcript{}, err
	}
	if c.async() && slices.ContainsFunc(c.Steps, Step.managed) {
		return Transcript{}, errors.New("an async case takes only unmanaged masters")
	}
	if launcher.LockStep == c.async() { // a process runs in one way or the other
		launcher.Close()
		launcher.LockStep = !c.async()
	}
	session, err := launcher.Open(ctx, setup)
	if err != nil {
		return Transcript{}, err
	}
	c.Hadoop = session.Version()
	outcome, err := play(c, session)
	return Transcript{c, outcome}, errors.Join(err, session.Close())
}
