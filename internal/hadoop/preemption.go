package hadoop

import (
	"errors"
	"regexp"
	"slices"
)

// victimsLine is logged by each run of the Capacity Scheduler's preemption policy.
var victimsLine = regexp.MustCompile(`Starting to preempt containers for selectedCandidates and size:(\d+)`)

// AwaitPreemption returns once the Capacity Scheduler's preemption policy has seen the present state
// and chooses no more containers. It counts the policy's runs, so a slow machine only makes it later.
func (s *Session) AwaitPreemption() error {
	if !s.server.lockStep {
		return errors.New("preemption can be followed only in lock-step")
	}
	offset, err := s.server.LogSize()
	if err != nil {
		return err
	}
	// The run that ends next may have begun too early.
	const quietRuns = 2
	var chose []bool
	err = s.server.Await(s.ctx, "finish preempting", func() (bool, error) {
		log, err := s.server.LogSince(offset)
		offset += int64(len(log))
		for _, match := range victimsLine.FindAllSubmatch(log, -1) {
			chose = append(chose, string(match[1]) != "0")
		}
		return len(chose) >= quietRuns && !slices.Contains(chose[len(chose)-quietRuns:], true), err
	})
	if err == nil && slices.Contains(chose, true) {
		err = s.flush()
	}
	return s.check(err)
}
