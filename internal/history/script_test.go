package history

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// script writes a log in the words of Hadoop 3.4. Times are seconds from its start.
type script struct {
	start time.Time // in the zone of the log's clock
	lines []scriptLine
}

type scriptLine struct {
	at   float64
	text string
}

const (
	testCluster = 1700000000000
	rmPackage   = "org.apache.hadoop.yarn.server.resourcemanager."
	capacity    = "scheduler.capacity.CapacityScheduler"
)

func newScript() *script { return &script{start: time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)} }

func (s *script) time(at float64) time.Time {
	return s.start.Add(time.Duration(math.Round(at*1000)) * time.Millisecond)
}

func (s *script) say(at float64, logger, format string, args ...any) {
	s.lines = append(s.lines, scriptLine{at, s.time(at).Format("2006-01-02 15:04:05,000") + " INFO " + rmPackage + logger + ": " + fmt.Sprintf(format, args...) + "\n"})
}

func (s *script) sorted() (lines []string) {
	slices.SortStableFunc(s.lines, func(a, b scriptLine) int { return s.time(a.at).Compare(s.time(b.at)) })
	for _, line := range s.lines {
		lines = append(lines, line.text)
	}
	return lines
}

func (s *script) text() string { return strings.Join(s.sorted(), "") }

func (s *script) boot(at float64, async bool) {
	s.say(at, "ResourceManager", "STARTUP_MSG: \n/****\nSTARTUP_MSG: Starting ResourceManager\nSTARTUP_MSG:   host = secret-rm/10.9.8.7\nSTARTUP_MSG:   version = 3.4.1\n****/")
	s.say(at, "ResourceManager", "Using Scheduler: %s", rmPackage+capacity)
	s.say(at, capacity, "Initialized CapacityScheduler with calculator=class x.DefaultResourceCalculator, minimumAllocation=<memory:1024, vCores:1>, "+
		"maximumAllocation=<memory:8192, vCores:4>, asynchronousScheduling=%t, asyncScheduleInterval=5 ms", async)
	s.say(at+0.5, "ResourceManager", "Transitioning to active state")
	s.say(at+1, "ResourceTrackerService", "NodeManager from node secret-host(cmPort: 1 httpPort: 2) registered with capability: <memory:8192, vCores:8>, assigned nodeId secret-host:1")
	s.say(at+1, capacity, "Added node secret-host:1 clusterResource: <memory:8192, vCores:8>")
}

type scriptApp struct {
	*script
	id, user, queue string
	submitted       float64
	containers      int
}

func (s *script) submit(at float64, number int, user, queue string) *scriptApp {
	a := &scriptApp{script: s, id: fmt.Sprintf("%d_%04d", testCluster, number), user: user, queue: queue, submitted: at}
	a.change(at, "NEW", "NEW_SAVING")
	s.say(at, "RMAuditLogger", "USER=%s\tIP=10.9.8.7\tOPERATION=Submit Application Request\tTARGET=ClientRMService\tRESULT=SUCCESS\tAPPID=application_%s", user, a.id)
	s.say(at, "scheduler.capacity.AbstractParentQueue", "Application added - appId: application_%s user: %s leaf-queue of parent: root #applications: 1", a.id, user)
	s.say(at, capacity, "Accepted application application_%s from user: %s, in queue: %s", a.id, user, queue)
	return a
}

func (a *scriptApp) change(at float64, from, to string) {
	a.say(at, "rmapp.RMAppImpl", "application_%s State change from %s to %s on event = X", a.id, from, to)
}

func (a *scriptApp) move(at float64, container, from, to string) {
	a.say(at, "rmcontainer.RMContainerImpl", "%s Container Transitioned from %s to %s", container, from, to)
}

func (a *scriptApp) audit(at float64, container, operation string) {
	a.say(at, "RMAuditLogger", "USER=%s\tOPERATION=AM %s Container\tTARGET=SchedulerApp\tRESULT=SUCCESS\tAPPID=application_%s\tCONTAINERID=%s\tRESOURCE=<memory:2048, vCores:1>\tQUEUENAME=%s",
		a.user, operation, a.id, container, a.queue)
}

func (a *scriptApp) grant(at float64) string {
	a.containers++
	id := fmt.Sprintf("container_e03_%s_01_%06d", a.id, a.containers)
	a.say(at, "scheduler.capacity.allocator.AbstractContainerAllocator",
		"assignedContainer application attempt=appattempt_%s_000001 container=null queue=%s clusterResource=<memory:8192, vCores:8> type=OFF_SWITCH requestedPartition=", a.id, a.queue)
	a.move(at, id, "NEW", "ALLOCATED")
	a.say(at, "scheduler.common.fica.FiCaSchedulerNode", "Assigned container %s of capacity <memory:2048, vCores:1> on host secret-host:1, which has 1 containers, "+
		"<memory:2048, vCores:1> used and <memory:6144, vCores:7> available after allocation", id)
	a.audit(at, id, "Allocated")
	a.say(at, "scheduler.capacity.AbstractParentQueue", "assignedContainer queue=root usedCapacity=0.25 absoluteUsedCapacity=0.25 used=<memory:2048, vCores:1> cluster=<memory:8192, vCores:8>")
	a.say(at, capacity, "Allocation proposal accepted")
	a.move(at+0.1, id, "ALLOCATED", "ACQUIRED")
	return id
}

func (a *scriptApp) task(from, to float64) string {
	id := a.grant(from)
	a.move(from+0.5, id, "ACQUIRED", "RUNNING")
	a.move(to, id, "RUNNING", "COMPLETED")
	a.audit(to, id, "Released")
	return id
}

// master registers a second after its grant.
func (a *scriptApp) master(from, to float64) {
	a.say(from, "scheduler.capacity.AbstractLeafQueue", "Application application_%s from user: %s activated in queue: %s", a.id, a.user, a.queue)
	id := a.task(from, to)
	a.say(from+0.1, "rmapp.attempt.RMAppAttemptImpl", "Storing attempt: AppId: application_%s AttemptId: appattempt_%[1]s_000001 MasterContainer: Container: [ContainerId: %s, "+
		"NodeId: secret-host:1, NodeHttpAddress: secret-host:2, Resource: <memory:2048, vCores:1>, Priority: 0, ]", a.id, id)
	a.say(from+0.2, "rmapp.RMAppImpl", "update the launch time for applicationId: application_%s, attemptId: appattempt_%[1]s_000001launchTime: %d", a.id, a.time(from+0.2).UnixMilli())
	a.say(from+1, "DefaultAMSProcessor", "AM registration appattempt_%s_000001", a.id)
}

func (a *scriptApp) askMet(at float64) {
	a.say(at, "scheduler.AppSchedulingInfo", "checking for deactivate of application :application_%s", a.id)
}

func (a *scriptApp) finish(at float64) {
	a.change(at, "FINISHING", "FINISHED")
	a.summary(at, at)
}

func (a *scriptApp) summary(at, ended float64) {
	a.say(at, "RMAppManager$ApplicationSummary", `appId=application_%s,name=select secret\,user=secret,user=%s,queue=%s,state=FINISHED,trackingUrl=http://secret-rm:8088/,`+
		`appMasterHost=secret-host,startTime=%d,finishTime=%d,finalStatus=SUCCEEDED,memorySeconds=9,applicationType=Apache Spark,resourceSeconds=9 MB-seconds`,
		a.id, a.user, a.queue, a.time(a.submitted).UnixMilli(), a.time(ended).UnixMilli())
}

// morning has an application with surplus and a preemption, one that waits long, and one that never starts.
func morning() *script {
	s := newScript()
	s.boot(0, false)
	a := s.submit(10, 1, "amy", "etl")
	a.master(10.25, 100)
	a.task(12, 90)
	a.move(11.5, "container_e03_"+a.id+"_01_000003", "NEW", "RESERVED")
	preempted := a.task(14, 50)
	a.move(16, a.grant(15), "ACQUIRED", "RELEASED")
	a.askMet(16)
	a.say(49.999, "rmapp.attempt.RMAppAttemptMetrics", "Non-AM container preempted, current appAttemptId=x, containerId=%s, resource=<memory:2048, vCores:1>", preempted)
	a.finish(100)
	b := s.submit(20, 2, "bob", "adhoc")
	b.master(50, 80)
	b.task(52, 70)
	b.finish(80)
	s.submit(60, 3, "bob", "adhoc")
	s.say(65, capacity, "Re-initializing queues...")
	s.say(120, capacity, "Removed node secret-host:1 clusterResource: <memory:0, vCores:0>")
	return s
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text)) // a buffer cannot fail
	w.Close()
	return out.String()
}

// folder writes pairs of a name and a content.
func folder(t testing.TB, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func summarize(t testing.TB, options Options, paths ...string) *Summary {
	t.Helper()
	h, err := Open(t.Context(), paths, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { h.Close() })
	s, err := h.Summarize(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func read(t testing.TB, files ...string) *Summary {
	t.Helper()
	return summarize(t, Options{}, folder(t, files...))
}

// transcript gives a line for each application.
func transcript(s *Summary) string {
	show := func(d time.Duration, known bool) string {
		if !known {
			return "?"
		}
		return d.String()
	}
	var out strings.Builder
	for _, o := range s.Outcomes {
		fmt.Fprintf(&out, "%d %s %s %s waited=%s runtime=%s granted=%d ran=%d", o.ID.Number, o.User, o.Queue, o.State, show(o.Waited()), show(o.Runtime()), o.Granted, o.Ran)
		if o.Request != nil {
			fmt.Fprintf(&out, " first=%d in %s", o.Request.Containers, o.Request.Took)
		}
		out.WriteString("\n")
	}
	return out.String()
}

func expect(t *testing.T, s *Summary, want string) {
	t.Helper()
	if got := transcript(s); strings.TrimSpace(got) != strings.TrimSpace(want) {
		t.Errorf("got\n%swant%s", got, want)
	}
}
