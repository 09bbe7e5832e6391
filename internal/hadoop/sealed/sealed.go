// Package sealed is the former name of package daemon.
package sealed

import "allocbench/internal/hadoop/daemon"

// See package daemon.
type (
	Process = daemon.Process
	Config  = daemon.Config
	Options = daemon.Options
)

// AdminUser is [daemon.AdminUser].
const AdminUser = daemon.AdminUser

// See package daemon.
var Find, Release, NewConfig, Start = daemon.Find, daemon.Release, daemon.NewConfig, daemon.Start
