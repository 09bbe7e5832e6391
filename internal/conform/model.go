package conform

import (
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/local"
	"allocbench/internal/record"
	"allocbench/internal/releases"
	"allocbench/internal/sim"
	"allocbench/internal/trial"
)

// callTime is how long a call takes in the model's time. It keeps submissions in order.
const callTime = time.Microsecond

type modelRM struct {
	*local.ResourceManager
	now     time.Duration
	release releases.Release
}

func newModel(c Case) (*modelRM, error) {
	values, err := c.settings()
	if err != nil {
		return nil, err
	}
	setup := trial.Setup{Input: sim.Input{Nodes: c.specs()}, Settings: values, Extras: c.extras()}
	if c.async() {
		setup.Allocator = record.Async
		rm, err := setup.Simulation()
		return &modelRM{ResourceManager: rm, release: values.Version().Release()}, err
	}
	policy, err := setup.Policy()
	if err != nil {
		return nil, err
	}
	if c.noReReservations {
		policy.Cluster().Offers = noOffers{}
	}
	rm := local.New(local.Options{Policy: policy, Allocator: allocator.Sync, Costs: &allocator.Costs{}})
	return &modelRM{ResourceManager: rm, release: values.Version().Release()}, nil
}

// noOffers counts no scheduling opportunity, so no reservation is made again.
type noOffers struct{}

func (noOffers) Offers([]*cluster.Reservation) int64                   { return 0 }
func (noOffers) NotBefore([]*cluster.Reservation, int64) time.Duration { return 0 }

// OnModel plays the case on the model.
func (c Case) OnModel() (Outcome, error) {
	model, err := newModel(c)
	if err != nil {
		return Outcome{}, err
	}
	outcome, err := play(c, model)
	if err != nil {
		return outcome, err
	}
	return outcome, model.Policy.Cluster().Audit()
}

func (m *modelRM) Now() time.Duration {
	m.now += callTime
	return m.now
}

func (m *modelRM) Wait(d time.Duration) error {
	until := m.now + d
	for next := m.Next(); next <= until; next = m.Next() {
		m.now = max(m.now, next)
		m.Step(m.now)
	}
	m.now = until
	m.CatchUp(until)
	return nil
}

// AwaitUpdate waits out two ticks, as on Hadoop, so that timers started by two steps do not tie.
func (m *modelRM) AwaitUpdate() error { return m.Wait(2 * quickTick) }

func (m *modelRM) AwaitPreemption() error {
	for meter := &m.Policy.Cluster().Root().Usage[0]; ; {
		kept := func() cluster.Resources { return meter.Used().Sub(m.Policy.Cluster().KillableIn(meter)) }
		before := kept()
		if err := m.Wait(m.Policy.Traits().SettleTime); err != nil || kept() == before {
			return err
		}
	}
}

func (m *modelRM) ReservedNodes() (map[cluster.NodeID]cluster.AppID, error) {
	holders := map[cluster.NodeID]cluster.AppID{}
	for _, node := range m.Policy.Cluster().Nodes() {
		if r := node.Reservation(); r != nil {
			holders[node.ID] = r.Ask.App.ID
		}
	}
	return holders, nil
}

func (m *modelRM) Reserved(id cluster.AppID) (total cluster.Resources, _ error) {
	for _, node := range m.Policy.Cluster().Nodes() {
		if r := node.Reservation(); r != nil && r.Ask.App.ID == id && (node.Partition == 0 || !m.release.HidesLabelledReservations) {
			total = total.Add(r.Ask.Size)
		}
	}
	return total, nil
}
