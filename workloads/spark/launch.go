package spark

import (
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
)

// Launcher times the start of one application's executors. Those that start on a node share its
// processor: while n do, each goes at the pace of its own start-up time or of n shares, whichever
// is slower. So executors launched together register together, and a later one delays them.
type Launcher struct {
	share, start time.Duration
	oneHost      bool
	nodes        map[cluster.NodeID]*starting
}

// Start is executors that were launched on a node at one time.
type Start struct {
	// Ready is when they will register. Later launches on the node can put it off.
	Ready time.Duration
	count int
	left  float64 // the part of their start-up still to do, at their node's latest launch
}

type starting struct {
	starts []*Start // in order of launch, and so of Ready
	at     time.Duration
}

// NewLauncher returns a Launcher whose nodes are idle.
func NewLauncher(v *settings.Values) *Launcher {
	return &Launcher{
		share: settings.SparkExecutorLaunch.Get(v), start: settings.SparkExecutorStart.Get(v),
		oneHost: settings.SparkOneHost.Get(v), nodes: map[cluster.NodeID]*starting{},
	}
}

// Launch adds an executor to a node.
func (l *Launcher) Launch(now time.Duration, node cluster.NodeID) *Start {
	if l.oneHost {
		node = 0
	}
	n := l.nodes[node]
	if n == nil {
		n = &starting{}
		l.nodes[node] = n
	}
	if len(n.starts) == 0 || n.at < now {
		l.catchUp(n, now)
		n.starts = append(n.starts, &Start{left: 1})
	}
	latest := n.starts[len(n.starts)-1]
	latest.count++
	at, done, count := now, 0.0, n.count()
	for _, s := range n.starts {
		at += time.Duration((s.left - done) * l.pace(count))
		s.Ready, done, count = at, s.left, count-s.count
	}
	return latest
}

// pace is how long a whole start-up takes while count executors are at it.
func (l *Launcher) pace(count int) float64 {
	return float64(max(l.start, l.share*time.Duration(count)))
}

func (l *Launcher) catchUp(n *starting, now time.Duration) {
	for len(n.starts) > 0 && n.starts[0].Ready <= now {
		n.starts = n.starts[1:]
	}
	if len(n.starts) > 0 {
		first := n.starts[0]
		done := first.left - float64(first.Ready-now)/l.pace(n.count())
		for _, s := range n.starts {
			s.left -= done
		}
	}
	n.at = now
}

func (n *starting) count() (total int) {
	for _, s := range n.starts {
		total += s.count
	}
	return total
}
