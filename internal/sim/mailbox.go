package sim

import (
	"sync"
	"time"
)

// mailbox holds what other goroutines have posted.
type mailbox struct {
	sync.Mutex
	posted []func(time.Duration) error
	bell   chan struct{}
}

// Post implements [Listener].
func (w *world) Post(f func(now time.Duration) error) {
	w.mail.Lock()
	w.mail.posted = append(w.mail.posted, f)
	w.mail.Unlock()
	select {
	case w.mail.bell <- struct{}{}:
	default:
	}
}

func (w *world) readMail() bool {
	w.mail.Lock()
	posted := w.mail.posted
	w.mail.posted = nil
	w.mail.Unlock()
	for _, f := range posted {
		w.fail(f(w.now))
	}
	return len(posted) > 0
}
