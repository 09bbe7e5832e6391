package sim

import (
	"sync"
	"time"
)

// postQueue holds what other goroutines have posted.
type postQueue struct {
	sync.Mutex
	funcs []func(time.Duration) error
	wake  chan struct{}
}

// Post implements [Listener].
func (s *simulation) Post(f func(now time.Duration) error) {
	s.posted.Lock()
	s.posted.funcs = append(s.posted.funcs, f)
	s.posted.Unlock()
	select {
	case s.posted.wake <- struct{}{}:
	default:
	}
}

func (s *simulation) runPosted() bool {
	s.posted.Lock()
	posted := s.posted.funcs
	s.posted.funcs = nil
	s.posted.Unlock()
	for _, f := range posted {
		s.fail(f(s.now))
	}
	return len(posted) > 0
}
