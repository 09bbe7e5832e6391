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
	// Last marks the last such application of the trial.
	Last bool
}
