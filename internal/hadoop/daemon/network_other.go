//go:build !linux

package daemon

import (
	"os/exec"
	"syscall"
)

// network is the machine's own: only Linux gives a process another.
type network struct{}

func startIsolated(newCommand func() (*exec.Cmd, error)) (*exec.Cmd, *network, error) {
	command, err := newCommand()
	if err == nil {
		err = command.Start()
	}
	return command, nil, err
}

func (*network) control(string, string, syscall.RawConn) error { return nil }
func (*network) close()                                        {}
