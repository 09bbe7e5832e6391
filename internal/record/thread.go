package record

// The ResourceManager's threads that every heartbeat has to pass through.
const (
	DispatcherThread = "dispatcher" // "RM Event dispatcher"
	SchedulerThread  = "scheduler"  // "SchedulerEventDispatcher:Event Processor"
)

// Thread is how one of the ResourceManager's single threads coped, in the model.
type Thread struct {
	Name string `json:"name"`
	// Busy is the work that it was offered for each second of the trial. Above 1 it cannot keep up.
	Busy float64 `json:"busy"`
	// Wait is the longest that an event queued for it.
	Wait Seconds `json:"wait_s"`
	// RoundsLost is how many heartbeats of each node the scheduler never saw, because one was still queued.
	RoundsLost float64 `json:"rounds_lost,omitempty"`
}

// Saturated reports whether the thread fell behind by more than a short burst. The receiver may be nil.
func (t *Thread) Saturated() bool { return t != nil && (t.Busy >= 1 || t.RoundsLost >= 1) }
