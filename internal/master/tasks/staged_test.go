package tasks

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// script is a session that answers from a prepared reply and writes down what it is told.
type script struct {
	workloads.Session
	news workloads.Reply
	said []string
}

func (s *script) Allocate(asks []workloads.Ask, release []cluster.ContainerID) *workloads.Reply {
	for _, ask := range asks {
		s.said = append(s.said, fmt.Sprintf("ask #%d for %d at priority %d", ask.RequestID, ask.Count, ask.Priority))
	}
	for _, id := range release {
		s.said = append(s.said, fmt.Sprintf("release %d", id))
	}
	reply := s.news
	s.news = workloads.Reply{}
	return &reply
}

func (s *script) Launch(c workloads.Container, _ workloads.LaunchCost, runFor time.Duration) time.Duration {
	s.said = append(s.said, fmt.Sprintf("run %d for %v", c.ID, runFor))
	return 0
}

func (s *script) Finish(time.Duration) { s.said = append(s.said, "finish") }

func grants(request int64, ids ...cluster.ContainerID) (reply workloads.Reply) {
	for _, id := range ids {
		reply.Granted = append(reply.Granted, workloads.Container{ID: id, RequestID: request})
	}
	return reply
}

func endings(cause workloads.EndCause, ids ...cluster.ContainerID) (reply workloads.Reply) {
	for _, id := range ids {
		reply.Ended = append(reply.Ended, workloads.Ending{ID: id, Cause: cause})
	}
	return reply
}

type exchange struct {
	news workloads.Reply
	want string
}

// play steps a master once a second.
func play(t *testing.T, m workloads.Application, exchanges ...exchange) {
	t.Helper()
	for i, e := range exchanges {
		s := &script{news: e.news}
		wait := m.Step(time.Duration(i)*time.Second, s)
		if wait.Stuck {
			s.said = append(s.said, "stuck")
		}
		if wait.Until != workloads.Never {
			s.said = append(s.said, fmt.Sprint("wake at ", wait.Until))
		}
		if diff := cmp.Diff(e.want, strings.Join(s.said, "; ")); diff != "" {
			t.Fatalf("second %d:\n%s", i, diff)
		}
	}
}

func TestStagesRunInTurnAndLostTasksRunAgain(t *testing.T) {
	job := [][]Group{
		{{Priority: 20, Runs: []Run{{2, time.Minute}, {1, time.Hour}}}},
		{{Priority: 10, Runs: []Run{{1, time.Second}}}},
	}
	play(t, Staged(workloads.Submission{}, job),
		exchange{want: "ask #0 for 3 at priority 20; stuck"},
		exchange{grants(0, 1, 2, 3, 4), "run 1 for 1m0s; run 2 for 1m0s; run 3 for 1h0m0s; release 4"},
		exchange{endings(workloads.Preempted, 3, 2, 99), "ask #1 for 2 at priority 20"},
		exchange{endings(workloads.Completed, 1), "stuck"},
		exchange{grants(1, 5, 6), "run 5 for 1h0m0s; run 6 for 1m0s"},
		exchange{endings(workloads.Completed, 5, 6), "ask #2 for 1 at priority 10; stuck"},
		exchange{grants(1, 7), "release 7; stuck"},
		exchange{grants(2, 8), "run 8 for 1s"},
		exchange{endings(workloads.Completed, 8), "finish"},
	)
}

func TestDelayedGroupsAreAskedForWhenDue(t *testing.T) {
	job := [][]Group{{{Runs: []Run{{1, time.Second}}}, {Delay: 2 * time.Second, Runs: []Run{{4, time.Second}}}}}
	play(t, Staged(workloads.Submission{}, job),
		exchange{want: "ask #0 for 1 at priority 0; wake at 2s"},
		exchange{want: "wake at 2s"},
		exchange{want: "ask #1 for 4 at priority 0; stuck"},
	)
}

func TestAMasterWithNothingToWaitForFinishes(t *testing.T) {
	play(t, Staged(workloads.Submission{}, nil), exchange{want: "finish"})

	starved := Staged(workloads.Submission{}, [][]Group{{{Runs: []Run{{1, time.Second}}}}})
	play(t, starved, exchange{want: "ask #0 for 1 at priority 0; stuck"})
	starved.GiveUp(0)
	play(t, starved, exchange{want: "finish"})
}
