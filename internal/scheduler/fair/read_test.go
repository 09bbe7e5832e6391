package fair_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	policy "allocbench/internal/policy/fair"
	"allocbench/internal/scheduler/fair"
	"allocbench/internal/settings"
	"allocbench/internal/testfiles"
	"allocbench/internal/xmltree"
)

const weighted = `<?xml version="1.0"?>
<allocations>
  <queue name="root">
    <schedulingPolicy>drf</schedulingPolicy>
    <aclSubmitApps> </aclSubmitApps>
    <queue name="default"><schedulingMode>DRF</schedulingMode></queue>
    <pool name=" high ">
      <weight>9</weight>
      <fairSharePreemptionTimeout>60</fairSharePreemptionTimeout>
      <fairSharePreemptionThreshold>1.5</fairSharePreemptionThreshold>
      <aclSubmitApps>a&amp;b ops</aclSubmitApps>
    </pool>
    <queue name="a &lt;team&gt;" type="parent"><allowPreemptionFrom>false</allowPreemptionFrom></queue>
  </queue>
  <user name="j.doe"><maxRunningApps>2</maxRunningApps></user>
  <fairSharePreemptionTimeout>30</fairSharePreemptionTimeout>
  <queuePlacementPolicy>
    <rule name="specified" create="false"/>
    <rule name="nestedUserQueue" create="FALSE"><rule name="default" queue="a &lt;team&gt;"/></rule>
    <rule name="default"/>
  </queuePlacementPolicy>
</allocations>`

func read(text string) (v *settings.Values, warnings []string, err error) {
	v = settings.New(settings.DefaultVersion)
	root, err := xmltree.Parse("f.xml", []byte(text))
	if err != nil {
		return nil, nil, err
	}
	err = fair.Read(root, v, func(at input.Place, format string, args ...any) {
		warnings = append(warnings, at.String()+": "+fmt.Sprintf(format, args...))
	})
	return v, warnings, err
}

func configOf(t testing.TB, text string, extras ...string) *policy.Config {
	t.Helper()
	v, _, err := read(text)
	if err != nil {
		t.Fatal(err)
	}
	config, err := fair.Config(v, extras)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func file(body string) string { return "<allocations>\n" + body + "\n</allocations>" }

func TestFileBecomesKeys(t *testing.T) {
	v, warnings, err := read(weighted)
	if err != nil || len(warnings) > 0 {
		t.Fatal(err, warnings)
	}
	want := map[string]string{
		"fair.root.queues": "default,high,a <team>", "fair.root.schedulingPolicy": "drf", "fair.root.aclSubmitApps": " ",
		"fair.root.default.schedulingPolicy": "drf", "fair.root.high.weight": "9", "fair.root.high.aclSubmitApps": "a&b ops",
		"fair.root.high.fairSharePreemptionTimeout": "60", "fair.root.high.fairSharePreemptionThreshold": "1.5",
		"fair.root.a <team>.type": "parent", "fair.root.a <team>.allowPreemptionFrom": "false",
		"fair.user.j.doe.maxRunningApps": "2", "fair.defaultFairSharePreemptionTimeout": "30",
		"fair.queuePlacementPolicy": "specified create=false, nestedUserQueue create=false in default queue=a%20%3Cteam%3E, default",
	}
	if diff := cmp.Diff(want, v.Map()); diff != "" {
		t.Error(diff)
	}
}

func TestQueuesInheritPreemptionButNotPolicy(t *testing.T) {
	c := configOf(t, weighted)
	low, high, team := c.Root.Children[0], c.Root.Children[1], c.Root.Children[2]
	got := []any{low.FairShareTimeout, low.FairShareThreshold, high.FairShareTimeout, high.FairShareThreshold, high.Ordering, c.ChildOf(team, "x").Preemptable, c.Preemption.HoldOff}
	want := []any{30 * time.Second, float32(0.5), time.Minute, float32(1), policy.ByMemory, false, 29 * time.Second}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestResourceSpellings(t *testing.T) {
	total := cluster.Resources{Memory: 10000, VCores: 100, Extra1: 10}
	for text, want := range map[string][3]int64{
		"1024 mb, 2 vcores": {1024, 2, 0}, "2VCORES,1024MB": {1024, 2, 0}, "1024.9mb 2.5 vcores": {1024, 2, 0},
		"memory-mb=1024, vcores=2": {1024, 2, 10}, "gpu=3, vcores=500,": {10000, 100, 3}, "memory-mb=1024": {1024, 0, 10},
		"vcores=60%, memory-mb = 40.0 %": {4000, 60, 10}, "50%": {5000, 50, 5}, "60% CPU, 40% memory": {4000, 60, 0},
	} {
		c := configOf(t, file(`<queue name="a"><maxResources>`+text+`</maxResources></queue>`), "gpu")
		if got := c.Root.Children[0].MaxIn(total).Min(total).Array(); [3]int64(got[:3]) != want {
			t.Errorf("%s gives %v, want %v", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	inQueue := func(element string) string { return file(`<queue name="a">` + element + `</queue>`) }
	rules := func(text string) string { return file(`<queuePlacementPolicy>` + text + `</queuePlacementPolicy>`) }
	for _, c := range [][2]string{
		{inQueue(`<maxResources>1 gb, 1 vcores</maxResources>`), "f.xml:2: fair.root.a.maxResources"},
		{inQueue(`<maxResources>1024 mb</maxResources>`), "both mb and vcores"},
		{inQueue(`<maxResources>-1 mb, 1 vcores</maxResources>`), "both mb and vcores"},
		{inQueue(`<maxResources>40% memory</maxResources>`), "one for each"},
		{inQueue(`<maxResources>memory-mb=40%, vcores=2</maxResources>`), "percentages throughout"},
		{inQueue(`<maxResources>memory=1024, vcores=2</maxResources>`), `the resource "memory"`},
		{inQueue(`<fairSharePreemptionTimeout>60s</fairSharePreemptionTimeout>`), "whole number of seconds"},
		{inQueue(`<aclSubmitApps/>`), "is empty"},
		{inQueue(`<schedulingPolicy>com.example.Mine</schedulingPolicy>`), "fair, drf or fifo"},
		{inQueue(`<maxAMShare>0.1</maxAMShare><queue name="b"/>`), "cannot have a maxAMShare"},
		{inQueue(`<reservation/><queue name="b"/>`), "cannot have a <reservation>"},
		{file(`<pool name="a"><minShare>2</minShare></pool>`), "Spark pools file"},
		{file(`<queue name="a.b"/>`), "has a dot"},
		{file(`<queue name=" "/>`), "needs a name"},
		{file(`<queue name="root"/><queue name="a"/>`), "only top-level queue"},
		{file(`<defaultQueueSchedulingMode>FIFO</defaultQueueSchedulingMode>`), "leaves only"},
		{rules(`<rule name="specified"/>`), "get past the last rule"},
		{rules("<rule name=\"user\"/>\n<rule name=\"default\"/>"), "f.xml:3: rule 1 (user) places every"},
		{rules(`<rule name="nestedUserQueue"/>`), "needs a rule inside"},
		{rules(`<rule name="nestedUserQueue"><rule name="user"/></rule>`), "cannot stand inside"},
		{rules(`<rule name="Default"/>`), "no placement rule is called"},
	} {
		if _, _, err := read(c[0]); !input.IsError(err) || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s\ngives %v, want %q", c[0], err, c[1])
		}
	}
}

func TestWarnsOfWhatHadoopPassesOver(t *testing.T) {
	_, got, err := read(file(`<queue name="a"><Weight>2</Weight>
<minResources>10%</minResources></queue>
<queue name="b"><schedulingPolicy>drf</schedulingPolicy></queue>`))
	want := []string{
		"f.xml:2: Hadoop ignores <Weight> here; did you mean <weight>?",
		"f.xml:3: a percentage in the minResources of root.a has no effect; give mb and vcores",
		"f.xml:4: Hadoop does not create queue root.b: a drf queue cannot stand under root, whose policy is fair",
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestSettingOfUndeclaredQueueIsRefused(t *testing.T) {
	v, _, _ := read(weighted)
	if err := v.Set("fair.root.hihg.weight", "2", input.Place{}); err != nil {
		t.Fatal(err)
	}
	if _, err := fair.Config(v, nil); !input.IsError(err) || !strings.Contains(err.Error(), "not declared") {
		t.Errorf("got %v", err)
	}
}

func TestOlderReleaseIsCalledOut(t *testing.T) {
	old, _ := settings.ParseVersion("2.7")
	if got := (fair.Scheduler{}).Caveats(settings.New(old)); len(got) != 1 || !strings.Contains(got[0], "2.9 and later") {
		t.Errorf("2.7 gives %q", got)
	}
	if got := (fair.Scheduler{}).Caveats(settings.New(settings.DefaultVersion)); got != nil {
		t.Errorf("3.4 gives %q", got)
	}
}

func TestRealFiles(t *testing.T) {
	for name, queues := range map[string]int{"cloudera-style.xml": 9, "sls-sample.xml": 4, "no-spaces.xml": 3, "hadoop-all-features.xml": 11} {
		data, err := input.ReadFile(filepath.Join(testfiles.Path(t, "real-files/fair-scheduler"), name), 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(configOf(t, string(data)).SteadyShares(cluster.Resources{Memory: 102400, VCores: 100})); got != queues {
			t.Errorf("%s has %d queues, want %d", name, got, queues)
		}
		checkRoundTrip(t, string(data))
	}
}

// checkRoundTrip checks that whatever loads is written as a file that means the same.
func checkRoundTrip(t *testing.T, text string) {
	v, _, err := read(text)
	if err != nil {
		if !input.IsError(err) {
			t.Fatalf("not an input error: %v", err)
		}
		return
	}
	if first, err := fair.Config(v, nil); err == nil {
		if diff := cmp.Diff(first, configOf(t, string(fair.Write(v)))); diff != "" {
			t.Error(diff)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(weighted)
	f.Add(file(""))
	f.Add(file(`<queue name="a"><maxChildResources>40% memory, 6% cpu</maxChildResources><reservation/></queue>`))
	f.Add(file(`<queue name="a"><minResources>1 mb, 1 vcores</minResources><maxResources>memory-mb=2, vcores=2</maxResources></queue>
		<queuePlacementPolicy><rule name="primaryGroup" create="false"/><rule name="reject"/></queuePlacementPolicy>`))
	f.Fuzz(checkRoundTrip)
}
