//go:build !linux

package daemon

// checkListeners has no socket table to read here, which leaves the check of the addresses that the
// ResourceManager reports.
func checkListeners(int) error { return nil }
