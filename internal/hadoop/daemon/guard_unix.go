//go:build unix

package daemon

import (
	"os/exec"
	"syscall"
)

// guardScript leaves a shell beside the program, in a process group of their own. The shell waits on
// a pipe that only we hold open, so however we end, it wakes and kills the group.
const guardScript = `exec 3<&0 </dev/null; (read -r _ <&3; kill -KILL 0) & exec "$@" 3<&-`

// guarded returns a command whose process cannot outlive this one.
func guarded(program string, args ...string) (*exec.Cmd, error) {
	command := exec.Command("/bin/sh", append([]string{"-c", guardScript, "benchrun-guard", program}, args...)...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := command.StdinPipe() // the command keeps it open until Wait returns
	return command, err
}

// environment holds nothing of ours. Hadoop needs a PATH to run chmod.
func environment(string) []string { return []string{"PATH=/usr/bin:/bin", "LC_ALL=C.UTF-8"} }
