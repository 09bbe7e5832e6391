package mapreduce

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/master/tasks"
	"allocbench/internal/settings"
	"allocbench/workloads"
)

// script is a session that answers from prepared news and writes down what it is told.
type script struct {
	workloads.Session
	news     workloads.Reply
	headroom cluster.MB // in GB
	said     []string
}

func (s *script) Allocate(asks []workloads.Ask, release []cluster.ContainerID) *workloads.Reply {
	for _, ask := range asks {
		s.said = append(s.said, fmt.Sprintf("#%d: %d %s", ask.RequestID, ask.Count, map[int32]string{MapPriority: "maps", ReducePriority: "reduces"}[ask.Priority]))
	}
	for _, id := range release {
		s.said = append(s.said, fmt.Sprint("release ", id))
	}
	reply := s.news
	s.news = workloads.Reply{}
	return &reply
}

func (s *script) Launch(c workloads.Container, _ workloads.LaunchCost, _ time.Duration) time.Duration {
	s.said = append(s.said, fmt.Sprint("run ", c.ID))
	return 0
}

func (s *script) Headroom() cluster.Resources {
	return cluster.Resources{Memory: s.headroom << 10, VCores: cluster.Boundless}
}
func (s *script) Finish(time.Duration) { s.said = append(s.said, "finish") }

// beat is one heartbeat: the news, and what the master should say.
type beat struct {
	request                  int64
	granted, completed, lost ids
	headroom                 cluster.MB
	restart                  bool // before it
	want                     string
}

type ids = []cluster.ContainerID

// play runs a job of 1 GB tasks, one heartbeat a second.
func play(t *testing.T, maps, reduces int, pairs map[string]string, beats ...beat) {
	t.Helper()
	v := settings.New(settings.Version{})
	for key, value := range pairs {
		if err := v.Set("mapreduce.job."+key, value, input.Place{}); err != nil {
			t.Fatal(err)
		}
	}
	group := func(priority int32, count int) []tasks.Group {
		return []tasks.Group{{Priority: priority, Size: cluster.Resources{Memory: 1024, VCores: 1}, Runs: []tasks.Run{{Count: count, For: time.Second}}}}
	}
	m := New(Job{Maps: group(MapPriority, maps), Reduces: group(ReducePriority, reduces), Exit: time.Second}, NewConfig(v))
	for i, b := range beats {
		s := &script{headroom: b.headroom}
		for _, id := range b.granted {
			s.news.Granted = append(s.news.Granted, workloads.Container{ID: id, RequestID: b.request})
		}
		for cause, ended := range []ids{workloads.Completed: b.completed, workloads.Preempted: b.lost} {
			for _, id := range ended {
				s.news.Ended = append(s.news.Ended, workloads.Ending{ID: id, Cause: workloads.EndCause(cause)})
			}
		}
		if b.restart {
			m = m.(workloads.Restarter).Restart()
		}
		m.Step(time.Duration(i)*time.Second, s)
		if diff := cmp.Diff(b.want, strings.Join(s.said, "; ")); diff != "" {
			t.Fatalf("second %d:\n%s", i, diff)
		}
	}
}

func TestReducersWaitForSlowStartAndThenForTheMaps(t *testing.T) {
	play(t, 3, 2, map[string]string{"reduce.slowstart.completedmaps": "0.5"},
		beat{want: "#0: 3 maps"},
		beat{granted: ids{1, 2, 3}, want: "run 1; run 2; run 3"},
		beat{completed: ids{1}},
		beat{completed: ids{2}},
		beat{want: "#1: 2 reduces"},
		beat{request: 1, granted: ids{4, 5}},
		beat{lost: ids{5}},
		beat{completed: ids{3}, want: "#2: 1 reduces; run 4"},
		beat{request: 2, granted: ids{6}, want: "run 6"},
		beat{completed: ids{4, 6}},
		beat{want: "finish"},
	)
}

func TestReducersFollowTheHeadroom(t *testing.T) {
	play(t, 20, 9, nil,
		beat{want: "#0: 20 maps"},
		beat{granted: ids{1, 2, 3, 4, 5, 6}, want: "run 1; run 2; run 3; run 4; run 5; run 6"},
		beat{completed: ids{1, 2, 3, 4, 5}, headroom: 11}, // a quarter of 12 GB
		beat{want: "#1: 3 reduces"},
		beat{granted: ids{7}, headroom: 2, want: "run 7"}, // a quarter of 4 GB
		beat{want: "#1: 1 reduces"},
		beat{granted: ids{8}, headroom: 17, want: "run 8"}, // the 5 GB that the maps cannot use
		beat{want: "#2: 4 reduces"},
	)
}

func TestStarvedMapsTakeBackReducers(t *testing.T) {
	starve := func(headroom cluster.MB, then ...beat) []beat {
		return append([]beat{
			{want: "#0: 2 maps"},
			{granted: ids{1, 2}, want: "run 1; run 2"},
			{completed: ids{1}},
			{want: "#1: 3 reduces"},
			{request: 1, granted: ids{3, 4}},
			{lost: ids{2}, headroom: headroom},
		}, then...)
	}
	atOnce := starve(0, beat{request: 2, granted: ids{5}, want: "run 5"})
	atOnce[5].want = "#2: 1 maps; #1: 0 reduces; release 4"
	play(t, 2, 3, nil, atOnce...)

	// The headroom promises room that never comes.
	play(t, 2, 3, map[string]string{"reducer.unconditional-preempt.delay.sec": "2"},
		starve(9, beat{headroom: 9, want: "#2: 1 maps"}, beat{headroom: 9, want: "#1: 0 reduces; release 4"})...)
}

func TestASecondAttemptKeepsCompletedTasks(t *testing.T) {
	play(t, 3, 2, nil,
		beat{want: "#0: 3 maps"},
		beat{granted: ids{1, 2, 3}, want: "run 1; run 2; run 3"},
		beat{completed: ids{1}},
		beat{want: "#1: 2 reduces"},
		beat{request: 1, granted: ids{4}},
		beat{restart: true, headroom: 9, want: "#2: 2 maps"},
		beat{headroom: 9, want: "#3: 2 reduces"},
	)
}

func TestALimitOnRunningMaps(t *testing.T) {
	play(t, 3, 0, map[string]string{"running.map.limit": "2"},
		beat{want: "#0: 2 maps"},
		beat{granted: ids{1, 2}, want: "run 1; run 2"},
		beat{completed: ids{1, 2}},
		beat{want: "#1: 1 maps"},
	)
}
