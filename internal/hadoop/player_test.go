//go:build hadoop

package hadoop

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
	"allocbench/workloads"
)

// values reads settings from KEY=VALUE words, in which cs. and fs. stand for the schedulers' prefixes.
func values(t testing.TB, release, text string) *settings.Values {
	t.Helper()
	version, err := settings.ParseVersion(release)
	must(t, err)
	v := settings.New(version)
	for _, word := range strings.Fields(text) {
		key, value, _ := strings.Cut(word, "=")
		for short, prefix := range map[string]string{"cs.": settings.CapacityPrefix, "fs.": settings.FairPrefix} {
			if rest, ok := strings.CutPrefix(key, short); ok {
				key = prefix + rest
			}
		}
		must(t, v.Set(key, value, input.Place{}))
	}
	return v
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func size(mb cluster.MB) cluster.Resources { return cluster.Resources{Memory: mb, VCores: 1} }

func equalNodes(n int, mb cluster.MB) []cluster.NodeSpec {
	return slices.Repeat([]cluster.NodeSpec{{Size: cluster.Resources{Memory: mb, VCores: 48}}}, n)
}

// player plays the nodes and masters of a session in lock-step. Applications are called A, B and so on.
type player struct {
	*Session
	t       testing.TB
	heard   []string
	masters []cluster.AppID
	apps    int
	granted []workloads.Container
	ended   []workloads.Ending
	stopped []cluster.ContainerID
	reports map[cluster.NodeID]sim.NodeReport
}

func open(t testing.TB, l *Launcher, c Cluster) *player {
	t.Helper()
	session, err := l.Open(context.Background(), c)
	must(t, err)
	s := &player{Session: session, t: t, reports: map[cluster.NodeID]sim.NodeReport{}}
	t.Cleanup(func() { must(t, session.Close()) })
	s.Attach(s)
	for id, spec := range c.Nodes {
		must(t, s.AddNode(0, cluster.NodeID(id), spec))
	}
	return s
}

func letter(id cluster.AppID) string { return string('A' + rune(id)) }

func (s *player) Post(func(time.Duration) error) { s.t.Error("Post was called in lock-step") }

func (s *player) Accepted(id cluster.AppID, queue string) {
	s.heard = append(s.heard, letter(id)+" in "+queue)
}

func (s *player) MasterReady(id cluster.AppID, container *workloads.Container) {
	s.masters = append(s.masters, id)
	if container != nil {
		s.heard = append(s.heard, fmt.Sprintf("%s master on %d", letter(id), container.Node))
		s.launch(*container)
	}
}

func (s *player) Rejected(id cluster.AppID, why *sim.Refusal) {
	s.heard = append(s.heard, letter(id)+" "+string(why.Cause))
}

// news returns what the listener has heard since the last call.
func (s *player) news() string {
	defer func() { s.heard = nil }()
	return strings.Join(s.heard, ", ")
}

func (s *player) submit(submission workloads.Submission, asks ...workloads.Ask) cluster.AppID {
	s.t.Helper()
	id := cluster.AppID(s.apps)
	s.apps++
	if submission.User == "" {
		submission.User = "alice"
	}
	must(s.t, s.Submit(0, id, &submission))
	if len(asks) > 0 {
		must(s.t, s.Allocate(0, id, asks, nil, &workloads.Reply{}))
	}
	return id
}

func (s *player) launch(c workloads.Container) {
	report := s.reports[c.Node]
	report.Started = append(report.Started, c.ID)
	s.reports[c.Node], s.granted = report, append(s.granted, c)
}

func (s *player) exit(node cluster.NodeID, id cluster.ContainerID, cause workloads.EndCause) {
	report := s.reports[node]
	report.Ended = append(report.Ended, workloads.Ending{ID: id, Cause: cause})
	s.reports[node] = report
}

// beat heartbeats one node, and returns a letter for each task container granted, or "-".
func (s *player) beat(node cluster.NodeID) (grants string) {
	s.t.Helper()
	if s.cluster.scheduler().Facts().UpdateTick {
		must(s.t, s.AwaitUpdate())
	}
	report := s.reports[node]
	delete(s.reports, node)
	stop, err := s.Heartbeat(0, node, report)
	must(s.t, err)
	for _, id := range stop {
		s.stopped = append(s.stopped, id)
		s.exit(node, id, workloads.Lost)
	}
	for _, id := range s.masters {
		var reply workloads.Reply
		must(s.t, s.Allocate(0, id, nil, nil, &reply))
		for _, container := range reply.Granted {
			grants += letter(id)
			s.launch(container)
		}
		s.ended = append(s.ended, reply.Ended...)
	}
	if grants == "" {
		return "-"
	}
	return grants
}

// rounds heartbeats every node in turn, n times over.
func (s *player) rounds(n int) string {
	s.t.Helper()
	rounds := make([]string, n)
	for i := range rounds {
		for id := range cluster.NodeID(len(s.nodes)) {
			if !s.nodes[id].gone {
				rounds[i] += s.beat(id)
			}
		}
	}
	return strings.Join(rounds, " ")
}
