package settings_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"allocbench/internal/input"
	"allocbench/internal/settings"
)

const cs = settings.CapacityPrefix

var (
	inXML  = input.Place{File: "site.xml", Line: 7}
	byFlag = input.Place{File: "--set"}
)

func version(t testing.TB, text string) settings.Version {
	t.Helper()
	v, err := settings.ParseVersion(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestVersionsMapToTheRulesWeKnow(t *testing.T) {
	for text, want := range map[string]string{
		"": "3.4", "2.6": "2.7", "2.8.5": "2.7", "2.10.1": "2.10", "3.1.1.7.1.7.0-551": "3.4",
		"3.3.6-amzn-1": "3.3", " 3.4.1 ": "3.4", "3.4.x": "3.4", "3.5.0": "3.5",
	} {
		if got := version(t, text).Rules().String(); got != want {
			t.Errorf("%q has the rules of %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"3", "2.5", "2.11", "3.6", "4.0", "three", "3.3.", "3,3"} {
		if _, err := settings.ParseVersion(text); !input.IsError(err) {
			t.Errorf("%q: got %v, want an input error", text, err)
		}
	}
}

func TestDefaultsFollowTheVersion(t *testing.T) {
	for text, want := range map[string]string{"2.7": "false -1 32 -1", "3.3": "false 40 4 100", "3.5": "true 40 4 100"} {
		v := settings.New(version(t, text))
		got := fmt.Sprint(settings.AsyncEnable.Get(v), settings.NodeLocalityDelay.Get(v),
			settings.MaximumAllocationVCores.Get(v), settings.AssignmentsPerHeartbeat.Get(v))
		if got != want {
			t.Errorf("Hadoop %s: got %s, want %s", text, got, want)
		}
	}
}

func TestAKeyThatTheVersionLacksIsKeptButNotRead(t *testing.T) {
	v, key := settings.New(version(t, "2.7")), settings.OffSwitchPerHeartbeat
	if err := v.Set(key.Name(), "10", inXML); err != nil {
		t.Fatal(err)
	}
	if key.Get(v) != 1 || key.IsSet(v) || len(v.Entries()) != 1 {
		t.Errorf("got %d, set %t, entries %v", key.Get(v), key.IsSet(v), v.Entries())
	}
}

func TestSetKeepsOrRefuses(t *testing.T) {
	interval, calculator := settings.AsyncInterval.Name(), settings.ResourceCalculator.Name()
	for _, c := range []struct {
		key, value    string
		at            input.Place
		kept, refusal string
	}{
		{cs + "node-locality-delay", " 0x10\r\n", inXML, "0x10", ""},
		{cs + "node-locality-delay", "4.0", inXML, "", "site.xml:7: " + cs + `node-locality-delay is "4.0": must be a whole number`},
		{cs + "node-locality-delay", "2147483648", inXML, "", "whole number"},
		{cs + "maximum-am-resource-percent", ".5f", inXML, ".5f", ""},
		{cs + "maximum-am-resource-percent", "NaN", inXML, "", "must be a number"},
		{cs + "maximum-am-resource-percent", "10%", inXML, "", "must be a number"},
		{settings.AsyncEnable.Name(), "TRUE", inXML, "TRUE", ""},
		{settings.AsyncEnable.Name(), "yes", inXML, "", "true or false"},
		{"yarn.scheduler.maximum-allocation-mb", "8g", inXML, "", "without a unit"},
		{interval, "10ms", byFlag, "10", ""},
		{interval, "200us", byFlag, "200us", ""},
		{interval, "10ms", inXML, "", "without a unit"},
		{interval, "-1", byFlag, "", "must be a duration"},
		{calculator, "DominantResourceCalculator", byFlag, settings.DominantCalculatorClass, ""},
		{calculator, "DominantResourceCalculator", inXML, "", "full class name"},
		{cs + "root.a.state", "stopped", inXML, "STOPPED", ""},
		{cs + "root.a.acl_submit_applications", " ops", inXML, " ops", ""},
		{cs + "root.a.capacity", "40%", inXML, "", "without its sign"},
		{cs + "root.a.capacity", "[memory=4GB]", inXML, "", "unit such as Mi"},
		{cs + "root.a.capacity", "[memory=4", inXML, "", "closing ]"},
		{cs + "root.a.b.capasity", "1", inXML, "", "did you mean " + cs + "root.a.b.capacity?"},
		{cs + "root.a.user_limit_factor", "1", inXML, "", "did you mean " + cs + "root.a.user-limit-factor?"},
		{settings.AsyncEnable.Name() + "d", "true", byFlag, "", "did you mean " + settings.AsyncEnable.Name() + "?"},
		{"maximum-offswitch-assignments", "4", byFlag, "", "did you mean " + settings.OffSwitchPerHeartbeat.Name() + "?"},
		{"dfs.replication", "3", byFlag, "", "unknown setting"},
	} {
		v := settings.New(settings.DefaultVersion)
		err := v.Set(c.key, c.value, c.at)
		if c.refusal != "" && (!input.IsError(err) || !strings.Contains(err.Error(), c.refusal)) || v.Map()[c.key] != c.kept {
			t.Errorf("%s=%q: kept %q with error %v; want %q, %q", c.key, c.value, v.Map()[c.key], err, c.kept, c.refusal)
		}
	}
}

func TestTypedValues(t *testing.T) {
	v := settings.New(settings.DefaultVersion)
	for key, value := range map[string]string{
		settings.AsyncInterval.Name():                    "200us",
		settings.NodeExpiry.Name():                       "9223372036854775807",
		settings.NodeLocalityDelay.Name():                "-0x1",
		settings.QueueCapacity.Name("root.a"):            "[memory=2Gi, vcores=4]",
		settings.QueueMaximumAllocation.Name("root.a"):   "memory=8g,vcores=2,gpu=1",
		settings.QueueUserWeight.Name("root.b", "j.doe"): "2",
		settings.QueueUserWeight.Name("root.a", "ann"):   "3",
	} {
		if err := v.Set(key, value, byFlag); err != nil {
			t.Fatal(err)
		}
	}
	got := fmt.Sprint(settings.AsyncInterval.Get(v), settings.NodeExpiry.Get(v) == settings.Forever, settings.NodeLocalityDelay.Get(v),
		settings.QueueCapacity.Get(v, "root.a").Vector[settings.Memory].Quantity.In("Mi"),
		settings.QueueMaximumAllocation.Get(v, "root.a"), settings.QueueUserWeight.Scopes(v))
	if want := "200µs true -1 2048 map[memory-mb:8192 vcores:2 yarn.io/gpu:1] [[root.a ann] [root.b j.doe]]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	clone := v.Clone()
	clone.Unset(settings.AsyncInterval.Name())
	if settings.AsyncInterval.Get(clone) != 5*time.Millisecond || !settings.AsyncInterval.IsSet(v) {
		t.Error("a clone is not independent of its original")
	}
}

func TestLookupPrefersTheMostSpecificPattern(t *testing.T) {
	for key, want := range map[string]string{
		"root.a.accessible-node-labels.gpu.capacity":       "<queue>.accessible-node-labels.<label>.capacity [root.a gpu]",
		"root.a.leaf-queue-template.capacity":              "<queue>.capacity [root.a.leaf-queue-template]",
		"user.bob.max-parallel-apps":                       "user.<user>.max-parallel-apps [bob]",
		"user.max-parallel-apps":                           "user.max-parallel-apps []",
		"root.user.max-parallel-apps":                      "<queue>.max-parallel-apps [root.user]",
		"root.a.intra-queue-preemption.disable_preemption": "<queue>.intra-queue-preemption.disable_preemption [root.a]",
	} {
		d, scope, _ := settings.Lookup(cs + key)
		if got := fmt.Sprint(strings.TrimPrefix(d.Pattern, cs), " ", scope); got != want {
			t.Errorf("%s: got %s, want %s", key, got, want)
		}
	}
}

func TestOnlySchedulingKeysAreScheduling(t *testing.T) {
	for key, want := range map[string]bool{
		cs + "something-new":                                true,
		"yarn.schedular.capacity.root.a.capacity":           true,
		"yarn.resourcemanager.scheduler.class":              true,
		"yarn.resourcemanager.scheduler.address":            false,
		"yarn.scheduler.configuration.zk-store.parent-path": false,
		"yarn.nodemanager.resourcemanager.minimum.version":  false,
		"ssl.server.keystore.password":                      false,
	} {
		if got := settings.IsScheduling(key); got != want {
			t.Errorf("%s: got %t", key, got)
		}
	}
}

// example fills a pattern's placeholders.
func example(d settings.Declaration) string { return d.Name("root.a", "b", "c") }

func TestEveryDeclarationIsFoundAndTakesItsCandidates(t *testing.T) {
	for _, d := range settings.All() {
		if found, _, _ := settings.Lookup(example(d)); found.Pattern != d.Pattern {
			t.Errorf("%s is found as %q", d.Pattern, found.Pattern)
		}
		if d.Help == "" {
			t.Errorf("%s has no help", d.Pattern)
		}
		for _, candidate := range d.Candidates {
			if err := settings.New(settings.DefaultVersion).Set(example(d), candidate, byFlag); err != nil {
				t.Error(err)
			}
		}
	}
}

func FuzzParseVersion(f *testing.F) {
	f.Add("3.3.6-amzn-1")
	f.Add("v2.10.x")
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := settings.ParseVersion(text); err == nil && version(t, v.String()) != v {
			t.Errorf("%v does not read back as itself", v)
		}
	})
}

// FuzzSet reaches every setting's parser.
func FuzzSet(f *testing.F) {
	all := settings.All()
	for i, value := range []string{"1", "-0x", "[memory=1Gi,vcores=2w]", "[", "1e400", "a,,b", "200us", " x", "memory=1G", "0X\xde"} {
		f.Add(uint16(i*37), cs+"root..capacity", value)
	}
	for key, value := range map[string]string{
		settings.SparkPoolsFile.Name():                 "/ 0",
		settings.FairPlacement.Name():                  "specified create=false, nestedUserQueue in default queue=a%20b, default",
		settings.FairMaxResources.Name("root.a"):       "1024 mb, 2 vcores",
		settings.FairMaxResources.Name("root.b"):       "40% memory, 60% cpu",
		settings.FairMaxResources.Name("root.c"):       "memory-mb=40%, vcores=60%",
		settings.QueueCapacity.Name("root.a"):          "[memory=1Gi,vcores=2w,gpu=5%]",
		settings.QueueMaximumAllocation.Name("root.a"): "memory=1G,gpu=1",
		settings.SparkExecutor.Memory.Name():           "1536m",
		settings.SparkIdleTimeout.Name():               "2min",
	} {
		f.Add(uint16(0), key, value)
	}
	f.Fuzz(func(t *testing.T, pick uint16, anyKey, value string) {
		for _, key := range []string{anyKey, example(all[int(pick)%len(all)])} {
			v := settings.New(settings.DefaultVersion)
			if err := v.Set(key, value, byFlag); err != nil {
				if !input.IsError(err) {
					t.Fatalf("not an input error: %v", err)
				}
				continue
			}
			// What is kept must read back as itself, or stored results could not be run again.
			kept, again := v.Entries()[0], settings.New(settings.DefaultVersion)
			if err := again.Set(kept.Key, kept.Value, byFlag); err != nil || !slices.Equal(again.Entries(), v.Entries()) {
				t.Fatalf("%v reads back as %v, %v", kept, again.Entries(), err)
			}
		}
	})
}
