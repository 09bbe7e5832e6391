package recorded

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// session answers from a prepared reply, and writes down what it is told.
type session struct {
	workloads.Session
	now  time.Duration
	news workloads.Reply
	said []string
}

func (s *session) Allocate(asks []workloads.Ask, release []cluster.ContainerID) *workloads.Reply {
	for _, ask := range asks {
		s.said = append(s.said, fmt.Sprintf("#%d wants %d", ask.RequestID, ask.Count))
	}
	for _, id := range release {
		s.said = append(s.said, fmt.Sprintf("release %d", id))
	}
	return &s.news
}

func (s *session) Launch(c workloads.Container, _ workloads.LaunchCost, runFor time.Duration) time.Duration {
	s.said = append(s.said, fmt.Sprintf("run %d for %v", c.ID, runFor))
	return s.now
}

func (s *session) Finish(time.Duration) { s.said = append(s.said, "finish") }

func TestBatchesFollowTheMastersOwnEvents(t *testing.T) {
	granted := func(request int64, ids ...cluster.ContainerID) (reply workloads.Reply) {
		for _, id := range ids {
			reply.Granted = append(reply.Granted, workloads.Container{ID: id, RequestID: request})
		}
		return reply
	}
	ended := func(cause workloads.EndCause, id cluster.ContainerID) workloads.Reply {
		return workloads.Reply{Ended: []workloads.Ending{{ID: id, Cause: cause}}}
	}
	m := New(&Job{Poll: time.Second, Exit: 2 * time.Second, Batches: []Batch{
		{Runs: []time.Duration{2 * time.Second, 3 * time.Second}},
		{Started: 2, Ended: 2, Delay: 2 * time.Second, Runs: []time.Duration{time.Second}},
	}})
	for second, step := range []struct {
		news workloads.Reply
		want string
	}{
		{want: "#0 wants 2"},
		{granted(0, 1), "run 1 for 2s"},
		{granted(0, 2, 3), "#0 wants 1; run 2 for 3s"},
		{ended(workloads.Completed, 1), "#0 wants 0; release 3"},
		{ended(workloads.Preempted, 2), ""},
		{granted(1, 4), "#1 wants 1; run 4 for 3s"},
		{want: "#1 wants 0"},
		{},
		{ended(workloads.Completed, 4), ""},
		{},
		{granted(2, 5), "#2 wants 1; run 5 for 1s"},
		{ended(workloads.Completed, 5), "#2 wants 0"},
		{},
		{want: "finish"},
	} {
		s := &session{now: time.Duration(second) * time.Second, news: step.news}
		if m.Step(s.now, s); strings.Join(s.said, "; ") != step.want {
			t.Fatalf("second %d: got %q, want %q", second, s.said, step.want)
		}
	}
}
