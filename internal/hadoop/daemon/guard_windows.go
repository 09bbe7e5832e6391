package daemon

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// joinJob puts this process in a job that is killed when its only handle closes, which is when we
// end. Children are born into the job, so there is no moment at which one is unguarded.
var joinJob = sync.OnceValue(func() error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(job, windows.CurrentProcess())
})

// guarded returns a command whose process cannot outlive this one.
func guarded(program string, args ...string) (*exec.Cmd, error) {
	if err := joinJob(); err != nil {
		return nil, fmt.Errorf("creating a job object: %w", err)
	}
	return exec.Command(program, args...), nil
}

// environment holds nothing of ours but the installation, whose winutils.exe Hadoop needs to write files.
func environment(hadoopHome string) []string {
	return []string{"SystemRoot=" + os.Getenv("SystemRoot"), "HADOOP_HOME=" + hadoopHome}
}
