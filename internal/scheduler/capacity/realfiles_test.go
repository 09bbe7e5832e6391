package capacity_test

import (
	"fmt"
	"strings"
	"testing"

	"allocbench/internal/hadoopconf"
	"allocbench/internal/scheduler/capacity"
	"allocbench/internal/scheduler/schedulers"
	"allocbench/internal/settings"
	"allocbench/internal/testfiles"
)

func TestRealFiles(t *testing.T) {
	for file, want := range map[string]string{
		"capacity-scheduler/hadoop-3.4.1-stock.xml":   "default 102400/100..102400/100; [] ignored; []",
		"capacity-scheduler/sls-queues.xml":           "sls_queue_1.reservable true",
		"capacity-scheduler/absolute-gpu.xml":         "default 51200/50..102400/100, dev 51200/50..102400/100",
		"capacity-scheduler/nested-percent.xml":       "apples 20480/20..51200/50",
		"capacity-scheduler/duplicate-keys.xml":       "\"unfunded\" is not listed",
		"capacity-scheduler/invalid-auto-create.xml":  "queue root.default has the ordering-policy",
		"capacity-scheduler/ambari-stack.xml":         "default.minimum-user-limit-percent has no effect",
		"capacity-scheduler/ambari-key-value.txt":     ":20: queue root.Applications has the ordering-policy",
		"capacity-scheduler/rest-scheduler-conf.json": "prodteam001 55296/54..92159/89",
		"emr/classifications-gpu.json":                "default 102400/100..102400/100; [] ignored",
		"yarn-site/var-expansion.xml":                 "[] ignored; []",
	} {
		v := settings.New(settings.DefaultVersion)
		_, err := hadoopconf.Load(nil, []string{testfiles.Path(t, "real-files/"+file)}, v)
		var got string
		if err == nil {
			got, err = describe(v)
		}
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s:\ngot  %s\nwant %s", file, got, want)
		}
	}
}

func describe(v *settings.Values) (string, error) {
	c, err := capacity.Config(v, nil)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s; %v ignored; %v", leaves(c, "", tenNodes), schedulers.Ignored(v), schedulers.Unmodelled(v)), nil
}
