//go:build hadoop

package spark_test

import (
	"math"
	"testing"

	"allocbench/bench"
	"allocbench/internal/record"
)

// A managed master, dynamic allocation up and down, pools and releases.
const scenario = `
format: 1
targets: [model, hadoop]
allocators: async
trials: 1
settings:
  benchrun.spark.client-start: 0s
  benchrun.spark.master-start: 500ms
  benchrun.spark.executor-start: 500ms
  benchrun.spark.executor-launch: 0s
  spark.submit.deployMode: cluster
  spark.scheduler.mode: FAIR
  spark.pool.urgent.minShare: 2
  spark.dynamicAllocation.enabled: true
  spark.dynamicAllocation.maxExecutors: 6
  spark.dynamicAllocation.executorIdleTimeout: 1s
apps:
  - sleep: 5s
    jobs:
      - {name: long, tasks: 12, task-time: 2s}
      - {name: short, tasks: 2, task-time: 1s, at: 2s, pool: urgent}
`

func TestTheDriverRunsUnchangedOnHadoop(t *testing.T) {
	s, err := bench.Parse("scenario", []byte(scenario))
	if err != nil {
		t.Fatal(err)
	}
	run, err := bench.Run(t.Context(), s, bench.Options{})
	if err != nil {
		t.Fatal(err)
	}
	model, real := run.Cells[0].Trials[0].Apps[0], run.Cells[1].Trials[0].Apps[0]
	if run.Cells[1].Target != record.Hadoop || real.Granted != 6 || real.Held != 0 || real.Runtime == nil || len(real.Jobs) != 2 {
		t.Fatalf("on Hadoop: %+v; want 6 executors granted and released, and both jobs done", real)
	}
	for i, job := range real.Jobs {
		want := model.Jobs[i]
		t.Logf("%s: %.2f s on Hadoop, %.2f s in the model", job.Name, *job.Completed, *want.Completed)
		if job.Name != want.Name || job.Pool != want.Pool || math.Abs(float64(*job.Completed-*want.Completed)) > 1 {
			t.Errorf("job %s in %s; the model has %s in %s, and the times should be within 1 s", job.Name, job.Pool, want.Name, want.Pool)
		}
	}
}
