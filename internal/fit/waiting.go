package fit

import (
	"cmp"
	"time"

	"allocbench/internal/doc"
	"allocbench/internal/settings"
)

// A log does not say why something took long. But waiting for room only ever adds time, and start-up
// is about the same from run to run. So a time is taken for waiting, and left out of the fit, if it
// is well above the quickest log's, or beyond what start-up can plausibly cost.
const (
	slowestMaster   = 30 * time.Second // from submission to the first request
	slowestExecutor = 20 * time.Second // from there to the first executor
	slowestLaunch   = 2 * time.Second

	leeway      = 2 * time.Second // for heartbeat phases and the polls that they make or miss
	leewayShare = 0.25            // of the quickest time
)

// phase is a stretch of start-up that several logs can be compared on.
type phase struct {
	what    string
	longest time.Duration
	shared  bool // it can take as many times longer as a host starts more executors
	// time returns how long the phase took, and how long it usually takes going by this log.
	time func(*startup) (took, usual time.Duration, known bool)
	drop func(*startup)
}

// firstExecutor takes the fourth for the usual one. A first can have had the processor to itself.
func firstExecutor(askKnown bool) func(*startup) (time.Duration, time.Duration, bool) {
	return func(s *startup) (took, usual time.Duration, known bool) {
		if len(s.arrivals) == 0 || s.asked.IsZero() == askKnown {
			return 0, 0, false
		}
		return s.arrivals[0].Sub(s.origin()), s.arrivals[min(len(s.arrivals), 4)-1].Sub(s.origin()), true
	}
}

func masterPhase(s *startup) (took, usual time.Duration, known bool) {
	took, known = s.masterTime()
	return took, took, known
}

var phases = []phase{
	{"its master", slowestMaster, false, masterPhase, func(s *startup) { s.began = time.Time{} }},
	{"its first executor", slowestExecutor, true, firstExecutor(true), func(s *startup) { s.arrivals = nil }},
	{"its master and first executor", slowestMaster, true, firstExecutor(false), func(s *startup) { s.arrivals = nil }},
}

func dropSlowPhases(all []*startup, hosts int) {
	for _, p := range phases {
		quickestWith := map[int]time.Duration{} // by executors on a host
		for _, s := range all {
			if _, usual, known := p.time(s); known {
				quickestWith[s.onHost(hosts)] = min(usual, cmp.Or(quickestWith[s.onHost(hosts)], usual))
			}
		}
		for _, s := range all {
			quickest := p.longest
			for onHost, usual := range quickestWith {
				if p.shared {
					usual = max(usual, usual*time.Duration(s.onHost(hosts))/time.Duration(onHost))
				}
				quickest = min(quickest, usual)
			}
			switch took, _, known := p.time(s); {
			case !known:
				continue
			case took > p.longest:
				s.note("%s took %s, too long to tell from waiting on a busy cluster, and is not fitted", p.what, doc.Duration(took.Seconds()))
			case took > quickest+leeway+time.Duration(leewayShare*float64(quickest)):
				s.note("%s took %s, where the quickest log suggests %s; that is taken for waiting on a busy cluster, and is not fitted",
					p.what, doc.Duration(took.Seconds()), doc.Duration(quickest.Seconds()))
			default:
				continue
			}
			p.drop(s)
		}
	}
}

// longestGap is the most that an idle cluster leaves between two executors: every poll brings some.
func longestGap(v *settings.Values) time.Duration {
	return max(settings.SparkHeartbeatInterval.Get(v), settings.HeartbeatInterval.Get(v)) + leeway
}

// dropAfterGap leaves out the executors that follow a pause.
func (s *startup) dropAfterGap(longest time.Duration) {
	for i := 1; i < len(s.arrivals); i++ {
		if gap := s.arrivals[i].Sub(s.arrivals[i-1]); gap > longest {
			s.note("%s came after a pause of %s; that is taken for waiting on a busy cluster, and is not fitted",
				doc.Plural(len(s.arrivals)-i, "executor"), doc.Duration(gap.Seconds()))
			s.arrivals = s.arrivals[:i]
		}
	}
}

// dropTrickle keeps only the first executor if the rest came more slowly than in slowest, the
// arrivals on an idle cluster at the highest plausible launch cost.
func (s *startup) dropTrickle(slowest []float64, longestGap time.Duration) {
	for i, at := range s.arrivals {
		if (at.Sub(s.arrivals[0]) - longestGap).Seconds() > slowest[i]-slowest[0] {
			s.note("its executors came more slowly than an idle cluster gives them; that is taken for waiting on a busy cluster, " +
				"and only the first is fitted")
			s.arrivals = s.arrivals[:1]
			return
		}
	}
}
