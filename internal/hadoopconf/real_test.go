package hadoopconf

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"allocbench/internal/scheduler/schedulers"
	"allocbench/internal/settings"
	"allocbench/internal/testfiles"
)

// start loads a path and builds its scheduler's configuration, as a ResourceManager does when it starts.
func start(path string) (*settings.Values, error) {
	values := settings.New(settings.DefaultVersion)
	if _, err := Load(nil, []string{path}, values); err != nil {
		return nil, err
	}
	_, err := schedulers.Of(values).Layout(values, nil)
	return values, err
}

func TestRealFiles(t *testing.T) {
	// Each file gives this setting, no setting at all, or an error with these words.
	for name, want := range map[string]string{
		"capacity-scheduler/hadoop-3.4.1-stock.xml":   "cs.per-node-heartbeat.maximum-offswitch-assignments=1",
		"capacity-scheduler/sls-queues.xml":           "cs.root.sls_queue_3.capacity=50",
		"capacity-scheduler/absolute-gpu.xml":         "cs.root.default.user-limit-factor=2.0",
		"capacity-scheduler/nested-percent.xml":       "cs.root.fruit.apples.capacity=50.0",
		"capacity-scheduler/duplicate-keys.xml":       "cs.root.default.capacity=10",
		"capacity-scheduler/invalid-auto-create.xml":  "error: auto-create",
		"capacity-scheduler/ambari-stack.xml":         "cs.root.queues=default",
		"capacity-scheduler/ambari-key-value.txt":     "error: :20: queue root.Applications has the ordering-policy \"fifo\"", // Hadoop 3 refuses it on a parent
		"capacity-scheduler/rest-scheduler-conf.json": "cs.root.production.prod02.max-parallel-apps=11970",
		"capacity-scheduler/cloudera-blueprint.json":  "error: Cloudera cluster template is not read; pass",
		"emr/classifications-gpu.json":                "yarn.resource-types=yarn.io/gpu",
		"emr/cloudformation-queues-labels.yaml":       "error: CloudFormation template is not read; pass",
		"dataproc/cluster-describe.yaml":              "error: Dataproc cluster description is not read; pass",
		"fair-scheduler/hadoop-all-features.xml":      "CLASS=FAIRCLASS",
		"fair-scheduler/cloudera-style.xml":           "CLASS=FAIRCLASS",
		"fair-scheduler/no-spaces.xml":                "CLASS=FAIRCLASS",
		"fair-scheduler/sls-sample.xml":               "CLASS=FAIRCLASS",
		"yarn-site/var-expansion.xml":                 "yarn.scheduler.increment-allocation-mb=32",
		"yarn-site/unfilled-template.xml":             "error: unfilled-template.xml:54: MAXMB is \"[% YARN",
		"yarn-site/sls-sample.xml":                    "yarn.scheduler.fair.preemption=true",
		"hadoop-xml/xinclude-fallback.xml":            "",
		"hadoop-xml/attribute-form.xml":               "",
		"spark-fairscheduler/invalid-values.xml":      "spark.pool.pool_with_invalid_min_share.minShare=0",
		"spark-defaults/equals-with-spaces.conf":      "",
		"spark-defaults/hdp-style.conf":               "spark.yarn.queue=default",
		"spark-defaults/whitespace-commented.conf":    "spark.dynamicAllocation.minExecutors=1",
		"spark-bench/timedsleep.conf":                 "error: spark-bench file is not read; pass",
	} {
		t.Run(name, func(t *testing.T) {
			values, err := start(testfiles.Path(t, filepath.Join("real-files", name)))
			want = shorthand.Replace(want)
			if words, refused := strings.CutPrefix(want, "error: "); refused || err != nil {
				if !refused || err == nil || !strings.Contains(err.Error(), words) {
					t.Fatalf("error %v, want %s", err, want)
				}
				return
			}
			if key, value, _ := strings.Cut(want, "="); values.Map()[key] != value || want == "" && len(values.Map()) > 0 {
				t.Errorf("%s is %q, want %q; have %v", key, values.Map()[key], value, values.Map())
			}
		})
	}
}

func BenchmarkLoad2000Queues(b *testing.B) {
	var file strings.Builder
	var parents, leaves []string
	for i := range 50 {
		parents = append(parents, fmt.Sprint("p", i))
	}
	for i := range 40 {
		leaves = append(leaves, fmt.Sprint("q", i))
	}
	fmt.Fprintf(&file, "-- a.xml --\n<c>[[cs.root.queues==%s]]\n", strings.Join(parents, ","))
	for _, parent := range parents {
		fmt.Fprintf(&file, "[[cs.root.%s.capacity==2]][[cs.root.%[1]s.queues==%s]]\n", parent, strings.Join(leaves, ","))
		for _, leaf := range leaves {
			for _, setting := range []string{"capacity==2.5", "maximum-capacity==100", "user-limit-factor==4", "state==RUNNING", "acl_submit_applications==a b"} {
				fmt.Fprintf(&file, "[[cs.root.%s.%s.%s]]\n", parent, leaf, setting)
			}
		}
	}
	path := writeFiles(b, file.String()+"</c>")
	for b.Loop() {
		if _, err := start(path); err != nil {
			b.Fatal(err)
		}
	}
}
