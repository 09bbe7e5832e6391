package resident

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// session gives one reply to the next Allocate, and records what it is asked.
type session struct {
	workloads.Session
	reply workloads.Reply
	asks  []workloads.Ask
	runs  []time.Duration
}

func (s *session) Allocate(asks []workloads.Ask, _ []cluster.ContainerID) *workloads.Reply {
	reply := s.reply
	s.asks, s.reply = append(s.asks, asks...), workloads.Reply{}
	return &reply
}

func (s *session) Launch(_ workloads.Container, _ workloads.LaunchCost, runFor time.Duration) time.Duration {
	s.runs = append(s.runs, runFor)
	return 0
}

func (s *session) Want(int, int) {}

var small, large = cluster.Resources{Memory: 1024, VCores: 1}, cluster.Resources{Memory: 4096, VCores: 1}

func TestAsksAgainForWhatItLoses(t *testing.T) {
	app := New(Spec{Pending: []workloads.Ask{{Priority: 5, Size: large, Count: 2, Label: "gpu"}}}, 1)
	s := &session{reply: workloads.Reply{Granted: []workloads.Container{{ID: 1, Size: small}, {ID: 2, Size: small}}}}
	if wait := app.Step(0, s); !wait.Stuck || s.runs[0] != workloads.Never {
		t.Errorf("without turnover it waits as %+v and runs a container for %v", wait, s.runs[0])
	}
	s.reply.Granted = []workloads.Container{{ID: 3, Priority: 5, RequestID: 1, Size: large}}
	app.Step(time.Second, s)
	s.reply.Ended = []workloads.Ending{{ID: 1}, {ID: 2}, {ID: 3, Cause: workloads.Preempted}}
	app.Step(2*time.Second, s)
	want := []workloads.Ask{
		{Priority: 5, RequestID: 1, Size: large, Count: 2, Label: "gpu"},
		{RequestID: 2, Size: small, Count: 2},
		{Priority: 5, RequestID: 3, Size: large, Count: 1, Label: "gpu"},
	}
	if diff := cmp.Diff(want, s.asks); diff != "" {
		t.Error(diff)
	}
}

func TestTurnoverIsTheMeanRunTime(t *testing.T) {
	const containers = 10_000
	s := &session{}
	for id := range containers {
		s.reply.Granted = append(s.reply.Granted, workloads.Container{ID: cluster.ContainerID(id), Size: small})
	}
	wait := New(Spec{Turnover: time.Minute}, 1).Step(0, s)
	var total time.Duration
	for _, run := range s.runs {
		total += run
	}
	if mean := total / containers; wait.Stuck || (mean-time.Minute).Abs() > 2*time.Second {
		t.Errorf("stuck is %v and the mean run time %v, want false and a minute", wait.Stuck, mean)
	}
}
