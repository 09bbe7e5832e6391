package cluster

// Standing is how far an application had come in a real scheduler when the trial took it over.
type Standing struct {
	// Activated says that it may be given containers, although it may hold none.
	Activated bool
	// Asking says that it has asks outstanding, which its master may have yet to repeat in the trial.
	Asking bool
	// QueueAMLimit and UserAMLimit are what its queue worked out when it last looked at its pending
	// applications. They are zero if they are unknown, or if the queues have been refreshed since.
	QueueAMLimit, UserAMLimit Resources
	// HeldBy is the one of those that the scheduler said holds it back, if it did.
	HeldBy Cause
	// Reserved lists the nodes that are reserved for its master, if it waits for one, or else for FirstAsk.
	Reserved []NodeID
	// FirstAsk is what its master will ask for first, in whichever partition those nodes are.
	FirstAsk AskUpdate
	// Last marks the last such application of the trial.
	Last bool
}

// RestoreReservations reserves an application's nodes again, before anyone else can be given their room.
// The ask is made now, under the key by which it will be repeated. Only a simulation can do that, since
// workers in real time might serve the ask before the application has its containers back.
func (c *Cluster) RestoreReservations(app *App, s *Standing) {
	if len(s.Reserved) == 0 || !c.SingleThreaded {
		return
	}
	update := s.FirstAsk
	if update.Count == 0 {
		update = AskUpdate{AskSpec{AskKey: AskKey{Priority: MasterPriority, RequestID: -1}, Size: app.Master, Master: true}, 1}
	}
	update.Partition = c.byID[s.Reserved[0]].Partition
	app.SetAsks([]AskUpdate{update})
	committer, unlimited := c.NewCommitter(nil), Unlimited()
	for _, id := range s.Reserved {
		committer.Commit(0, &Proposal{Action: Reserve, Ask: app.NextAsk(), Node: c.byID[id]}, &unlimited)
	}
}
