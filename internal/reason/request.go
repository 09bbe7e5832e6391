package reason

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
)

// overhead spells out how a heap becomes a container.
func (sc Scene) overhead() string {
	r := sc.Request
	if r.Heap == r.Size.Memory {
		return ""
	}
	return fmt.Sprintf("%s asks for %s of heap + %s of overhead = %s. ", strings.ToUpper(r.Noun[:1])+r.Noun[1:], mb(r.Heap), mb(r.Size.Memory-r.Heap), mb(r.Size.Memory))
}

// shrink is the remedy of asking for containers of each of these sizes in turn.
func (sc Scene) shrink(sizes ...cluster.MB) (r Remedy) {
	for _, size := range slices.Compact(sizes) {
		// Past a half it is another job.
		if heap := sc.Request.Heap - (sc.Request.Size.Memory - size); heap < sc.Request.Heap && heap >= sc.Request.Heap/2 {
			e := Edit{Key: sc.Request.HeapKey, From: fmt.Sprint(sc.Request.Heap, "m"), To: fmt.Sprint(heap, "m"), Request: RequestChange{Heap: heap}}
			entry, _ := sc.Settings.Entry(e.Key)
			e.Place = entry.Place
			r = append(r, []Edit{e})
		}
	}
	return r
}

// smaller is the remedy of asking for less of what binds, one step of rounding at a time.
func (sc Scene) smaller() Remedy {
	if sc.binding() == vcores {
		var r Remedy
		for n := sc.Request.Size.VCores - 1; n > 0 && 2*n >= sc.Request.Size.VCores; n-- {
			r = append(r, []Edit{{Key: cmp.Or(sc.Request.VCoresKey, "container-vcores"), From: fmt.Sprint(sc.Request.Size.VCores), To: fmt.Sprint(n), Request: RequestChange{VCores: n}}})
		}
		return r
	}
	const mostSizes = 1 << 15
	var sizes []cluster.MB
	step := max(1, settings.MinimumAllocationMB.Get(sc.Settings))
	for size := sc.Ask.Memory - step; 2*size >= sc.Request.Heap && size > 0 && sc.binding() == memory; size -= step * max(1, sc.Ask.Memory/step/mostSizes) {
		sizes = append(sizes, size)
	}
	return sc.shrink(sizes...)
}

// rounding accounts for the memory that rounding adds to each container, if that is much.
func (sc Scene) rounding() (text string, r Remedy) {
	const finest = 128
	asked := sc.Request.Size.Memory
	if !sc.asksForTasks() || sc.binding() != memory || sc.Ask.Memory-asked < asked/10 {
		return "", nil
	}
	for step := sc.Ask.Memory; step >= finest; step /= 2 {
		var edits []Edit
		for _, key := range sc.RoundingKeys {
			if key.Get(sc.Settings) > step {
				edits = append(edits, Change(sc, key, nil, fmt.Sprint(step)))
			}
		}
		if edits != nil {
			r = append(r, edits)
		}
	}
	var keys []string
	for _, key := range sc.RoundingKeys {
		keys = append(keys, fmt.Sprint(key.Declaration().Element(), " ", key.Get(sc.Settings)))
	}
	return fmt.Sprintf(" A request of %s is rounded up to %s, by %s.", mb(asked), mb(sc.Ask.Memory), strings.Join(keys, " and ")), r
}

// asksForTasks reports whether what waits is a task container of a listed application.
func (sc Scene) asksForTasks() bool { return sc.Started && !sc.Request.Size.IsZero() }

// WithRequestRemedies adds the changes to the request itself that may get it past a limit: its size, its
// queue and, last of all, its count.
func (sc Scene) WithRequestRemedies(r Reason, otherQueues []string) Reason {
	ofQueue := slices.Contains([]cluster.Cause{
		cluster.UserLimit, cluster.QueueMax, cluster.AMLimit, cluster.UserAMLimit, cluster.AppLimit, cluster.QueueRefused,
	}, sc.Cause)
	ofSize := LacksRoom(sc.Cause) && sc.asksForTasks()
	if ofSize {
		text, finer := sc.rounding()
		r.Text, r.Remedies = r.Text+text, append(r.Remedies, finer, sc.smaller())
	}
	for i := 0; ofQueue && !sc.Request.Size.IsZero() && i < len(otherQueues); i++ {
		r.Remedies = append(r.Remedies, Remedy{{{Key: cmp.Or(sc.Request.QueueKey, "queue"), From: sc.Queue, To: otherQueues[i], Request: RequestChange{Queue: otherQueues[i]}}}})
	}
	if ofSize && sc.Lasting && sc.Containers > 0 && sc.Request.CountKey != "" {
		fewer := Edit{Key: sc.Request.CountKey, From: strconv.Itoa(sc.Requested), To: strconv.Itoa(sc.Containers), Request: RequestChange{Count: sc.Containers}}
		r.Remedies = append(r.Remedies, Remedy{{fewer}})
	}
	return r
}

// LacksRoom reports whether a cause is a limit on resources, which smaller or fewer containers would pass.
func LacksRoom(cause cluster.Cause) bool {
	return slices.Contains([]cluster.Cause{cluster.UserLimit, cluster.QueueMax, cluster.ClusterFull, cluster.NodeFit}, cause)
}
