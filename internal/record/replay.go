package record

import (
	"encoding/json"
	"slices"
)

// Replay sets a trial of a cluster's history beside what was observed.
type Replay struct {
	Queues []Replayed `json:"queues"`
	// Apps are those that were seen to wait longest, and are the same in every trial.
	Apps []Replayed `json:"apps,omitempty"`
}

// Replayed is an application, or the means over a queue's. Both sides of a mean are over the same
// applications: those for which each has the time.
type Replayed struct {
	Name  string `json:"name,omitempty"`
	Queue string `json:"queue"`
	Apps  int    `json:"apps,omitempty"`
	// Unfinished counts those that were seen to end, and in the replay did not.
	Unfinished int `json:"unfinished,omitempty"`
	ReplayTimes
	Observed ReplayTimes `json:"observed"`
}

// ReplayTimes are nil where they are unknown, or never came.
type ReplayTimes struct {
	MasterWait *Seconds `json:"master_wait_s"`
	// TaskWait is the mean wait of the containers of the first request.
	TaskWait *Seconds `json:"task_wait_s"`
	Runtime  *Seconds `json:"runtime_s"`
}

// Each returns the fields.
func (t *ReplayTimes) Each() [3]**Seconds {
	return [3]**Seconds{&t.MasterWait, &t.TaskWait, &t.Runtime}
}

// Wait is the master's and the tasks' together, which is what advice is judged by.
func (t *ReplayTimes) Wait() (wait Seconds) {
	for _, part := range []*Seconds{t.MasterWait, t.TaskWait} {
		if part != nil {
			wait += *part
		}
	}
	return wait
}

func (c *Cell) meanReplay() *Replay {
	var queues, apps [][]Replayed
	for i := range c.Trials {
		if r := c.Trials[i].Replay; r != nil {
			queues, apps = append(queues, r.Queues), append(apps, r.Apps)
		}
	}
	if queues == nil {
		return nil
	}
	return &Replay{meanOfTrials(queues), meanOfTrials(apps)}
}

func meanOfTrials(trials [][]Replayed) []Replayed {
	means := slices.Clone(trials[0])
	for i := range means {
		var modelled, observed []ReplayTimes
		for _, trial := range trials {
			if i < len(trial) {
				modelled, observed = append(modelled, trial[i].ReplayTimes), append(observed, trial[i].Observed)
				means[i].Unfinished = max(means[i].Unfinished, trial[i].Unfinished)
			}
		}
		means[i].ReplayTimes, means[i].Observed = MeanTimes(modelled), MeanTimes(observed)
	}
	return means
}

// MeanTimes averages each time over those that have it.
func MeanTimes(all []ReplayTimes) (means ReplayTimes) {
	for field, mean := range means.Each() {
		var sum, n Seconds
		for i := range all {
			if value := *all[i].Each()[field]; value != nil {
				sum, n = sum+*value, n+1
			}
		}
		if n > 0 {
			*mean = new(sum / n)
		}
	}
	return means
}

// MarshalJSON lists a history's applications under "apps", after any that were measured one by one.
func (c Cell) MarshalJSON() ([]byte, error) {
	type plain Cell
	replay := c.Replay
	if replay == nil {
		return json.Marshal(plain(c))
	}
	type app struct {
		AppSummary
		Observed *ReplayTimes `json:"observed,omitempty"`
	}
	apps, places := []app{}, map[string]int{}
	for i, summary := range c.Apps {
		apps, places[summary.Name] = append(apps, app{AppSummary: summary}), i
	}
	for _, r := range replay.Apps {
		if i, measured := places[r.Name]; measured {
			apps[i].Observed = &r.Observed
		} else {
			apps = append(apps, app{AppSummary{Name: r.Name, Queue: r.Queue, MasterWait: r.MasterWait, Runtime: r.Runtime}, &r.Observed})
		}
	}
	return json.Marshal(struct {
		plain
		Apps   []app      `json:"apps"`
		Queues []Replayed `json:"replayed_queues"`
	}{plain(c), apps, replay.Queues})
}
