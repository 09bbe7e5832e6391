//go:build !windows

package sim

import "time"

var epoch = time.Now()

// monotonic returns the time since some fixed moment.
func monotonic() time.Duration { return time.Since(epoch) }
