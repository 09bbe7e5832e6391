//go:build unix

package daemon

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// fakeJava returns an installation whose java is a shell script.
func fakeJava(t *testing.T, script string) Installation {
	t.Setenv("TMPDIR", t.TempDir())
	java := filepath.Join(t.TempDir(), "java")
	must(t, os.WriteFile(java, []byte("#!/bin/sh\n"+script), 0o755))
	return Installation{Java: java}
}

func startFake(ctx context.Context, t *testing.T, script string, timeout time.Duration) error {
	config, err := configure(t)
	must(t, err)
	_, err = Start(ctx, fakeJava(t, script), config, Options{Timeout: timeout})
	return err
}

func TestEarlyExitNamesCauseAndLog(t *testing.T) {
	t.Setenv("HADOOP_CONF_DIR", "/private/conf")
	t.Setenv("JAVA_TOOL_OPTIONS", "-Dprivate")
	err := startFake(t.Context(), t, "env; cat <<'END'\n"+sampleLog+"END\nexit 3", time.Minute)
	wantError(t, err, "it ended with exit status 3: ResourceManager: Error starting ResourceManager: java.lang.IllegalArgumentException")
	failure, _ := errors.AsType[*Failure](err)
	log, err := os.ReadFile(failure.Log)
	must(t, err)
	if !strings.Contains(string(log), "HADOOP_USER_NAME=") || strings.Contains(string(log), "private") {
		t.Errorf("its environment was:\n%s", log)
	}
}

func TestHangAtStartIsBounded(t *testing.T) {
	wantError(t, startFake(t.Context(), t, "sleep 600", 20*time.Millisecond), "it did not come up within 80ms; its log is ")
}

func TestCancellingLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := startFake(ctx, t, "sleep 600", time.Minute); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}

func TestUnsuitableJava(t *testing.T) {
	for banner, want := range map[string]string{`java version "1.8.0_402"`: "is Java 8", `openjdk version "25" 2025-09-16`: "is Java 25", "broken": "printed"} {
		hideJavas(t)
		t.Setenv("JAVA_HOME", "")
		t.Setenv("PATH", filepath.Dir(fakeJava(t, "echo '"+banner+"' >&2").Java))
		_, err := findJava(t.Context(), version(t, "3.4"))
		wantError(t, err, want)
	}
}

// TestChildDiesWithAKilledParent runs itself as the parent. The child holds the parent's standard
// output, which therefore ends only when both are gone.
func TestChildDiesWithAKilledParent(t *testing.T) {
	const role = "DAEMON_TEST_PARENT"
	if os.Getenv(role) != "" {
		child, err := guarded("/bin/sh", "-c", "echo running; exec sleep 120")
		must(t, err)
		child.Stdout = os.Stdout
		must(t, child.Run())
		return
	}
	output, input, err := os.Pipe()
	must(t, err)
	defer output.Close()
	parent := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
	parent.Env, parent.Stdout = append(os.Environ(), role+"=1"), input
	must(t, parent.Start())
	input.Close()
	must(t, output.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err = io.ReadFull(output, make([]byte, len("running")))
	must(t, errors.Join(err, parent.Process.Kill()))
	wantError(t, parent.Wait(), "killed")
	if _, err := io.ReadAll(output); err != nil {
		t.Errorf("the child outlived its parent: %v", err)
	}
}
