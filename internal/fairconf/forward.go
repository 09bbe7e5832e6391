// Package fairconf forwards to internal/scheduler/fair, which callers should use.
package fairconf

import "allocbench/internal/scheduler/fair"

// Forwarded names.
var (
	Config  = fair.Config
	Read    = fair.Read
	Write   = fair.Write
	Caveats = fair.Scheduler{}.Caveats
)
