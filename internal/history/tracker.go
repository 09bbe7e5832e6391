package history

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// grace is how long after its end a container or an application can still gain a fact, such as its
// size from an audit line.
const grace = 10 * second

// tracker follows events in order of time. Applying one twice changes nothing, so files may overlap.
// It holds the containers that are running; those that ended are packed, and go to disk with their
// application.
type tracker struct {
	history *History
	cluster clusterTracker
	offsets offsetFinder
	names   names
	labels  map[string]int32
	err     error
	// lastActive is the time of the latest event that a standby does not log.
	lastActive Time

	apps     map[AppID]*tracked
	recent   *tracked // the last that was looked up
	outlines map[AppID]*outline
	ending   []ending // in order of time
}

// tracked is an application that the main log has mentioned.
type tracked struct {
	*App
	parents   []string // of its queue, from the nearest up
	unheard   Time     // since when, if there has been a restart or a gap
	hadGrants bool
	*live     // nil once stored
}

type live struct {
	containers map[containerID]*Container
	reserved   map[containerID]Time
	packed     map[containerID]uint64 // a bit for each container that is in activity, 64 to an entry
	activity   packer
	// The latest proposal, which the next grant comes from.
	label     int32
	nodeLocal bool
}

// ending is a container, or else a whole application, whose grace is running.
type ending struct {
	at    Time
	app   *tracked
	id    containerID
	whole bool
}

func newTracker(h *History) *tracker {
	return &tracker{
		history: h, cluster: clusterTracker{history: h, nodes: map[string]*node{}},
		names: names{}, labels: map[string]int32{}, apps: map[AppID]*tracked{}, outlines: map[AppID]*outline{},
	}
}

func (t *tracker) apply(e *event) {
	for len(t.ending) > 0 && t.ending[0].at+grace < e.at {
		if next := t.ending[0]; next.whole {
			t.store(next.app)
		} else if next.app.live != nil {
			next.app.pack(next.id)
		}
		t.ending = t.ending[1:]
	}
	switch {
	case e.kind == appSummarized:
		t.addOutline(e.outline)
	case e.kind == auditedApp || e.kind == auditedContainer:
		t.audit(e)
	case e.kind < appChanged:
		if e.kind == becameActive && t.cluster.current().Active != e.at {
			t.loseSight(t.lastActive)
			t.cluster.removeAll(t.lastActive)
		}
		t.cluster.apply(e)
	case e.kind == appChanged && e.from == phaseNew && e.to >= phaseFinished && t.apps[e.app] == nil:
		// A restart recovers applications that ended long ago.
	default:
		t.applyToApp(t.app(e.app), e)
	}
	if e.kind >= nodeRegistered {
		t.lastActive = max(t.lastActive, e.at)
	}
	if e.kind.inMainLog() {
		t.history.From.note(e.at)
		t.history.To = max(t.history.To, e.at)
	}
}

// loseSight marks every open application as lost, until it is mentioned again.
func (t *tracker) loseSight(since Time) {
	for _, a := range t.apps {
		if !a.State.final() {
			a.unheard.note(since)
		}
	}
}

func (t *tracker) app(id AppID) *tracked {
	if t.recent == nil || t.recent.ID != id {
		if t.recent = t.apps[id]; t.recent == nil {
			t.recent = &tracked{App: &App{ID: id}, live: &live{
				containers: map[containerID]*Container{}, reserved: map[containerID]Time{}, packed: map[containerID]uint64{},
			}}
			t.apps[id] = t.recent
		}
	}
	return t.recent
}

// audit only adds to what the main log tells, since the audit file can cover another period.
func (t *tracker) audit(e *event) {
	a := t.apps[e.app]
	if a == nil {
		return
	}
	if a.User == "" {
		a.User = t.names.user(e.user)
	}
	if a.Queue == "" {
		a.Queue = t.names.of(e.name)
	}
	if e.kind == auditedContainer && e.size.Known() {
		if c := a.container(e.container); c != nil {
			c.Size = e.size
		}
	}
}

func (t *tracker) applyToApp(a *tracked, e *event) {
	a.unheard, a.Attempts = 0, max(a.Attempts, int(e.container.attempt))
	switch e.kind {
	case appChanged:
		t.changeApp(a, e)
	case appAccepted:
		a.Accepted.note(e.at)
		a.User = t.names.user(e.user)
		a.setQueue(t.names.of(e.name))
		t.cluster.sawScheduler(e.scheduler)
	case appActivated:
		if !a.MasterGranted.Seen() && a.Submitted.Seen() { // later attempts and restarts activate it again
			a.Activated.note(e.at)
		}
		a.User = t.names.user(e.user)
		a.setQueue(t.names.of(e.name))
	case appMoved:
		a.Queue, a.parents = t.names.of(e.name), nil
	case appUnderParent:
		if parent := t.names.of(e.name); !slices.Contains(a.parents, parent) && !a.reachedRoot() {
			a.parents = append(a.parents, parent)
		}
	case priorityGiven:
		a.Priority = e.number
	case masterUnmanaged:
		a.Unmanaged, a.hadGrants = true, true
	case masterLaunched:
		t.offsets.compare(e.at, Time(e.number))
	case masterRegistered:
		if a.hadGrants = true; e.container.attempt == 1 {
			a.Registered.note(e.at)
		}
	case grantProposed:
		t.cluster.sawCapacity(e.at, e.total)
		if a.live != nil {
			a.label, a.nodeLocal = t.label(e.name), e.flag
		}
	case askMet:
		if a.live != nil {
			a.activity.asksMet = appendSpaced(a.activity.asksMet, e.at, 1)
		}
	default:
		t.applyToContainer(a, e)
	}
}

func appendSpaced(times []Time, at, apart Time) []Time {
	if len(times) > 0 && at < times[len(times)-1]+apart {
		return times
	}
	return append(times, at)
}

var finalStates = map[phase]State{phaseFinished: Finished, phaseFailed: Failed, phaseKilled: Killed}

func (t *tracker) changeApp(a *tracked, e *event) {
	switch {
	case e.to == phaseNewSaving:
		a.Submitted.note(e.at)
	case e.from == phaseRunning && e.to == phaseEnding:
		a.hadGrants = true
		a.Unregistered.note(e.at)
	case e.to >= phaseFinished && !a.State.final():
		if a.State = cmp.Or(finalStates[e.to], Finished); e.from != phaseNew { // else it ended unseen, before a restart
			a.Ended = e.at
		}
		if a.State == Failed && a.Submitted.Seen() && !a.Accepted.Seen() && !a.hadGrants && a.Attempts == 0 {
			a.State = Rejected
		}
		a.Until = e.at
		t.ending = append(t.ending, ending{at: e.at, app: a, whole: true})
	}
}

var endings = [...]Ending{phaseCompleted: Completed, phaseReleased: Released, phaseKilled: Stopped, phaseExpired: Expired}

func (t *tracker) applyToContainer(a *tracked, e *event) {
	if e.kind == containerChanged && (e.to == phaseReserved || e.from == phaseReserved && e.to != phaseAllocated) {
		a.reserve(e)
		return
	}
	c := a.container(e.container)
	if c == nil {
		return
	}
	a.hadGrants = true
	switch e.kind {
	case containerPlaced:
		c.Size, c.Node = e.size, t.cluster.sawNode(e.name, e.total)
	case masterStored:
		c.Size, c.Node, c.Master = e.size, t.cluster.sawNode(e.name, Size{}), true
		if a.MasterSize = e.size; c.Attempt == 1 {
			a.MasterGranted.note(c.Granted)
		}
	case containerPreempted:
		c.Ending = Preempted
	case containerChanged:
		switch e.to {
		case phaseAllocated:
			if !c.Granted.Seen() {
				c.Granted, c.Reserved, c.Label, c.NodeLocal = e.at, a.reserved[e.container], a.label, a.nodeLocal
				delete(a.reserved, e.container)
			}
		case phaseAcquired:
			c.Acquired.note(e.at)
		case phaseRunning:
			c.Running.note(e.at)
		default:
			if !c.Ended.Seen() {
				c.Ended, c.Ending = e.at, cmp.Or(c.Ending, endings[e.to])
				if e.from == phaseRunning {
					c.Running.note(t.history.From)
				}
				t.ending = append(t.ending, ending{at: e.at, app: a, id: e.container})
			}
		}
	}
}

func (a *tracked) reserve(e *event) {
	if a.live == nil || e.to != phaseReserved {
		return
	}
	// A reservation that is dropped leaves no line to forget it by.
	const mostReservations = 20_000
	if len(a.reserved) == mostReservations {
		clear(a.reserved)
	}
	if !a.reserved[e.container].Seen() {
		a.reserved[e.container] = e.at
	}
	a.activity.reservations = appendSpaced(a.activity.reservations, e.at, second)
}

func (id containerID) bit() (entry containerID, bit uint64) {
	return containerID{id.attempt, id.number / 64}, 1 << (id.number % 64)
}

// container returns nil for one that is past changing.
func (a *tracked) container(id containerID) *Container {
	if a.live == nil {
		return nil
	}
	c := a.containers[id]
	if c == nil {
		if entry, bit := id.bit(); a.packed[entry]&bit != 0 {
			return nil
		}
		c = &Container{Attempt: id.attempt}
		a.containers[id] = c
	}
	return c
}

func (a *tracked) pack(id containerID) {
	c := a.containers[id]
	delete(a.containers, id)
	if c == nil || !cmp.Or(c.Granted, c.Acquired, c.Running, c.Ended).Seen() { // only audit lines told of it
		return
	}
	// The line that names a master can be from before the period.
	c.Master = c.Master || !a.Unmanaged && !c.Granted.Seen() && id.number%(1<<epochShift) == 1
	entry, bit := id.bit()
	a.packed[entry] |= bit
	a.activity.add(c)
}

// store moves an application's activity to disk.
func (t *tracker) store(a *tracked) {
	if a.live == nil {
		return
	}
	ids := make([]containerID, 0, len(a.containers))
	for id := range a.containers {
		ids = append(ids, id)
	}
	slices.SortFunc(ids, func(x, y containerID) int {
		return cmp.Or(cmp.Compare(x.attempt, y.attempt), cmp.Compare(x.number, y.number))
	})
	for _, id := range ids {
		a.pack(id)
	}
	var err error
	a.Stored, err = t.history.store.put(a.activity.bytes())
	a.live, t.err = nil, cmp.Or(t.err, err)
}

func (t *tracker) label(name []byte) int32 {
	if len(name) == 0 {
		return 0
	}
	if t.labels[string(name)] == 0 {
		t.history.Labels = append(t.history.Labels, t.names.of(name))
		t.labels[string(name)] = int32(len(t.history.Labels))
	}
	return t.labels[string(name)]
}

func isPath(queue string) bool { return queue == "root" || strings.HasPrefix(queue, "root.") }

func (a *tracked) reachedRoot() bool {
	const deepest = 100
	return len(a.parents) > 0 && isPath(a.parents[len(a.parents)-1]) || len(a.parents) == deepest
}

// setQueue takes the latest name, unless that is only the end of a path that is known.
func (a *App) setQueue(name string) {
	if name != "" && !strings.HasSuffix(a.Queue, "."+name) {
		a.Queue = name
	}
}

// names holds one copy of each user's, queue's and label's name.
type names map[string]string

// MaxName is the number of bytes of a name that are kept.
const MaxName = 512

func (n names) of(text []byte) string {
	text = text[:min(len(text), MaxName)]
	name, known := n[string(text)]
	if !known {
		name = strings.ToValidUTF8(string(text), string(utf8.RuneError))
		n[string(text)] = name
	}
	return name
}

// user drops the host and realm of a Kerberos principal.
func (n names) user(text []byte) string {
	if i := bytes.IndexAny(text, "/@"); i >= 0 {
		text = text[:i]
	}
	return n.of(text)
}
