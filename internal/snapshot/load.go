package snapshot

import (
	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/snapshot/reply"
)

// maxDisagreement is the share of the cluster's memory by which the nodes and apps replies may
// differ. They are saved a moment apart; more than this means that one is stale or filtered.
const maxDisagreement = 0.05

// readLoad reads the applications and puts their containers on the nodes.
func (r *reading) readLoad(saved reply.Object) error {
	apps, err := r.readApps(saved)
	if err != nil {
		return err
	}
	if len(r.Nodes) == 0 {
		none := &NoNodesError{Absent: r.absent}
		for _, app := range apps {
			none.Waiting = append(none.Waiting, app.ID)
		}
		return input.Place{File: r.Files[len(r.Files)-1]}.Errorf("%w", none)
	}
	if err := r.compareTotals(saved, apps); err != nil {
		return err
	}
	r.place(apps)
	r.placeReservations(apps)
	for _, app := range apps {
		r.Apps = append(r.Apps, app.App)
	}
	r.readAMLimits()
	r.inferSharedLabels(apps)
	r.noteUnknownDemand(apps)
	return nil
}

func (r *reading) compareTotals(saved reply.Object, apps []*listed) error {
	var size, carried, held cluster.MB
	for _, app := range apps {
		held += app.total().Memory
	}
	for id, spec := range r.Nodes {
		size, carried = size+spec.Size.Memory, carried+r.loads[id].used.Memory
	}
	if gap := max(held-carried, carried-held); float64(gap) > maxDisagreement*float64(size) {
		return saved.Place().Errorf("its applications hold %d MB but the nodes carry %d MB; "+
			"save the replies again, one straight after the other, as a user who may view every application", held, carried)
	} else if gap > 0 {
		r.note("The snapshot's applications hold %d MB and its nodes carry %d MB; the applications' figure is used.", held, carried)
	}
	return nil
}

func (r *reading) noteUnknownDemand(apps []*listed) {
	anyPending, waitingMasters := r.unplaceable > 0, 0
	for _, app := range apps {
		anyPending = anyPending || len(app.Pending) > 0
		if app.managed && len(app.Holding) == 0 {
			waitingMasters++
		}
	}
	if waitingMasters > 0 {
		r.note("%d of the snapshot's applications have no master yet; what they will ask for once it runs is unknown, and taken as nothing.", waitingMasters)
	}
	if r.unplaceable > 0 {
		r.note("%d pending containers in the snapshot are tied to a rack or an absent node, and are left out.", r.unplaceable)
	}
	var queued int64
	for _, leaf := range r.root.Leaves() {
		queued += leaf.Amount("pendingContainers")
	}
	if !anyPending && queued > int64(waitingMasters) {
		r.note("The snapshot's queues have %d containers pending but its applications list no requests, so that demand is left out; "+
			"save the apps reply without deSelects.", queued)
	}
}
