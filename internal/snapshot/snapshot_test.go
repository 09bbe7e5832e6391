package snapshot

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/internal/snapshot/reply"
	"allocbench/workloads"
)

// replies are files by name, with ' standing for ".
type replies map[string]string

func (r replies) with(name, content string) replies {
	changed := replies{name: content}
	for other, content := range r {
		if other != name {
			changed[other] = content
		}
	}
	return changed
}

func (r replies) write(t interface{ Fatal(...any) }, dir string) string {
	for name, content := range r {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(content, "'", `"`)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// terse has the shapes of older releases and of other JSON writers: short queue names, nested
// priorities, numbers in quotes, and lists of one without their brackets.
var terse = replies{
	"scheduler.json": `{'scheduler': {'schedulerInfo': {'queueName': 'root', 'queues': {'queue':
		{'queueName': 'etl', 'capacity': 100, 'maxCapacity': 100, 'usedAMResource': {'memory': 2048, 'vCores': 1}}}}}}`,
	"nodes.json": `{'nodes': {'node': [
		{'id': 'b.secret.example:8041', 'nodeHostName': 'b.secret.example', 'nodeHTTPAddress': 'b.secret.example:8042', 'rack': '/net-10.9.8', 'state': 'RUNNING',
		 'numContainers': '2', 'usedMemoryMB': '6144', 'availMemoryMB': '2048', 'usedVirtualCores': 2, 'availableVirtualCores': -1},
		{'id': 'a.secret.example:8041', 'rack': '/default-rack', 'state': 'DECOMMISSIONING',
		 'numContainers': 1, 'usedMemoryMB': 4096, 'availMemoryMB': 4096, 'usedVirtualCores': 1, 'availableVirtualCores': 7},
		{'id': 'c.secret.example:8041', 'state': 'LOST'}]}}`,
	"apps.json": `{'apps': {'app': [
		{'id': 'application_1_10000', 'user': 'bo', 'queue': 'etl', 'state': 'ACCEPTED', 'allocatedMB': -1, 'runningContainers': -1, 'resourceRequests':
		 {'priority': {'priority': 0}, 'resourceName': '*', 'numContainers': 1, 'capability': {'memory': 1024, 'virtualCores': 1}}},
		{'id': 'application_1_9998', 'user': 'al', 'queue': 'etl', 'state': 'FINISHED'},
		{'id': 'application_1_9999', 'name': 'select secret', 'user': 'al', 'queue': 'etl', 'state': 'RUNNING', 'amHostHttpAddress': 'b.secret.example:8042',
		 'allocatedMB': 10240, 'allocatedVCores': 3, 'runningContainers': 3, 'resourceRequests': [
		 {'priority': 20, 'resourceName': 'b.secret.example', 'numContainers': 1},
		 {'priority': 20, 'resourceName': '/10.9.8', 'numContainers': 1},
		 {'priority': 10, 'resourceName': '*', 'numContainers': 0},
		 {'priority': 20, 'resourceName': '*', 'numContainers': 5, 'relaxLocality': true, 'capability': {'memory': 4096, 'vCores': 1}}]}]}}`,
}

func size(memory cluster.MB, vcores int64) cluster.Resources {
	return cluster.Resources{Memory: memory, VCores: vcores}
}

func TestReadTerseReplies(t *testing.T) {
	got, err := Read(nil, terse.write(t, t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]cluster.NodeSpec{{Size: size(4096, 1)}, {Size: size(8192, 1), Rack: "/rack1"}}, got.Nodes); diff != "" {
		t.Error(diff)
	}
	want := []App{{
		ID: "application_1_9999", User: "al", Queue: "root.etl", Master: size(2048, 1),
		Holding: []workloads.Held{
			{Node: 1, Size: size(2048, 1), Count: 1, Master: true}, {Node: 0, Size: size(4096, 1), Count: 1}, {Node: 1, Size: size(4096, 1), Count: 1},
		},
		Pending: []workloads.Ask{{Priority: 20, Size: size(4096, 1), Count: 5, Prefer: []cluster.NodeID{1}}},
	}, {
		ID: "application_1_10000", User: "bo", Queue: "root.etl", Master: size(1024, 1), Waiting: Waiting{AMLimits: &AMLimits{Under: map[string]float64{}}},
	}}
	if diff := cmp.Diff(want, got.Apps); diff != "" {
		t.Error(diff)
	}
	if all, _ := json.Marshal([]any{got.Nodes, got.Apps, got.Notes}); strings.Contains(string(all), "secret") || strings.Contains(string(all), "10.9.8") {
		t.Errorf("a name came through: %s", all)
	}
}

func TestAGuessedMaximumAllocationIsNoted(t *testing.T) {
	s, err := Read(nil, terse.write(t, t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	values := settings.New(settings.DefaultVersion)
	if err := s.Complete(values, false, false); err != nil {
		t.Fatal(err)
	}
	if !settings.MaximumAllocationMB.IsSet(values) || !strings.Contains(fmt.Sprint(s.Notes), "the largest node's 8192 MB") {
		t.Errorf("got %v with the notes %q", values.Map(), s.Notes)
	}
}

func TestRefusals(t *testing.T) {
	edit := func(name, from, to string) replies {
		return terse.with(name, strings.Replace(terse[name], from, to, 1))
	}
	for want, files := range map[string]replies{
		"holds no scheduler.json; save it with curl":             {},
		"nodes.json: not JSON":                                   terse.with("nodes.json", "This is standby RM. The redirect url is: secret"),
		"apps.json: not the apps reply":                          terse.with("apps.json", `{'RemoteException': {}}`),
		"apps.json:8: malformed JSON":                            terse.with("apps.json", terse["apps.json"][:750]),
		"neither the Capacity nor the Fair":                      terse.with("scheduler.json", `{'scheduler': {'schedulerInfo': {}}}`),
		"lists no running node":                                  terse.with("nodes.json", `{'nodes': null}`),
		"hold 0 MB but the nodes carry 10240 MB":                 terse.with("apps.json", `{'apps': {}}`),
		"hold 20480 MB but the nodes carry 10240 MB":             edit("apps.json", "10240", "20480"),
		`nodes.json:3: "usedMemoryMB" must be a whole number`:    edit("nodes.json", "6144", "6 GB"),
		`nodes.json:2: an entry has no "availMemoryMB"`:          edit("nodes.json", "availMemoryMB", "x"),
		"apps.json:5: more than the limit of 5000000 running co": edit("apps.json", "'runningContainers': 3", "'runningContainers': 9000000"),
		"id is repeated":                                         edit("apps.json", "_10000", "_9999"),
	} {
		if _, err := Read(nil, files.write(t, t.TempDir())); !input.IsError(err) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

// repliesFor writes the replies of a cluster in which holds[app][node] lists the app's containers there.
func repliesFor(holds [][][]cluster.Resources) (files replies, byNode, byApp []cluster.Resources) {
	byNode, byApp = make([]cluster.Resources, len(holds[0])), make([]cluster.Resources, len(holds))
	onNode := make([]int, len(byNode))
	var nodes, apps []string
	for app, placed := range holds {
		count := 0
		for node, containers := range placed {
			for _, container := range containers {
				byNode[node], byApp[app] = byNode[node].Add(container), byApp[app].Add(container)
			}
			count, onNode[node] = count+len(containers), onNode[node]+len(containers)
		}
		apps = append(apps, fmt.Sprintf(`{'id': 'application_1_%06d', 'user': 'u', 'queue': 'etl', 'state': 'RUNNING', 'unmanagedApplication': true,
			'allocatedMB': %d, 'allocatedVCores': %d, 'runningContainers': %d}`, app, byApp[app].Memory, byApp[app].VCores, count))
	}
	for node, used := range byNode {
		nodes = append(nodes, fmt.Sprintf(`{'id': 'n%06d', 'state': 'RUNNING', 'numContainers': %d, 'usedMemoryMB': %d, 'availMemoryMB': 1024,
			'usedVirtualCores': %d, 'availableVirtualCores': 1}`, node, onNode[node], used.Memory, used.VCores))
	}
	files = terse.with("nodes.json", `{'nodes': {'node': [`+strings.Join(nodes, ",")+`]}}`).with("apps.json", `{'apps': {'app': [`+strings.Join(apps, ",")+`]}}`)
	return files, byNode, byApp
}

func TestPlacementAgreesWithNodesAndApplications(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		container := rapid.Custom(func(t *rapid.T) cluster.Resources {
			return size(512*cluster.MB(rapid.IntRange(1, 9).Draw(t, "memory")), rapid.Int64Range(1, 4).Draw(t, "vcores"))
		})
		nodes := rapid.IntRange(1, 6).Draw(t, "nodes")
		holds := rapid.SliceOfN(rapid.SliceOfN(rapid.SliceOfN(container, 0, 4), nodes, nodes), 1, 5).Draw(t, "holds")
		files, byNode, byApp := repliesFor(holds)
		got, err := Read(nil, files.write(t, dir))
		if err != nil {
			t.Fatal(err)
		}
		for i, app := range got.Apps {
			for _, held := range app.Holding {
				all := held.Size.Times(int64(held.Count))
				byNode[held.Node], byApp[i] = byNode[held.Node].Sub(all), byApp[i].Sub(all)
			}
		}
		for i, left := range append(byNode, byApp...) {
			if left.Memory != 0 || i < nodes && left.VCores < -1 { // each node has 1 vcore free
				t.Fatalf("unexplained on nodes: %v; of applications: %v", byNode, byApp)
			}
		}
	})
}

func TestGPUsStayOnTheNodesThatUseThem(t *testing.T) {
	gpus := func(n int) string {
		return fmt.Sprintf(`'resourceInformations': {'resourceInformation': [{'name': 'yarn.io/gpu', 'value': %d}]}`, n)
	}
	files, _, _ := repliesFor([][][]cluster.Resources{{{size(8192, 1)}, {}}, {{}, {size(1024, 1), size(1024, 1)}}})
	files["nodes.json"] = strings.Replace(files["nodes.json"], "'n000001',", "'n000001', 'usedResource': {"+gpus(2)+"}, 'availableResource': {"+gpus(1)+"},", 1)
	files["apps.json"] = strings.Replace(files["apps.json"], "_000001',",
		"_000001', 'resourceInfo': {'resourceUsagesByPartition': [{'used': {'memory': 2048, 'vCores': 2, "+gpus(2)+"}}]},", 1)
	got, err := Read(nil, files.write(t, t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	want := []workloads.Held{{Node: 1, Size: cluster.Resources{Memory: 1024, VCores: 1, Extra1: 1}, Count: 2}}
	if !cmp.Equal(want, got.Apps[1].Holding) || got.Nodes[1].Size.Extra1 != 3 {
		t.Errorf("holding %v on %v", got.Apps[1].Holding, got.Nodes)
	}
}

// FuzzRead checks that replies are either bad input, or give a load that its nodes can carry.
func FuzzRead(f *testing.F) {
	f.Add(terse["scheduler.json"], terse["nodes.json"], terse["apps.json"])
	for _, scheduler := range []string{
		`{'rootQueue': {'childQueues': {'queue': [{'queueName': 'root.etl', 'amUsedResources': {'memory': 2048, 'vCores': 1}}]}}}`,
		`{'queues': {'queue': [{'queueName': 'etl', 'mode': 'weight', 'nodeLabels': ['*'], 'userLimit': 50, 'maximumAllocation': {'memory': 4096, 'vCores': 2},
			'capacities': {'queueCapacitiesByPartition': [{'weight': 2, 'maxCapacity': 90}, {'partitionName': 'x', 'configuredMinResource': {'memory': 0}}]}}]}}`,
	} {
		f.Add(`{'scheduler': {'schedulerInfo': `+scheduler+`}}`, terse["nodes.json"], terse["apps.json"])
	}
	f.Fuzz(func(t *testing.T, scheduler, nodes, apps string) {
		texts := map[string]string{"scheduler": scheduler, "nodes": nodes, "apps": apps}
		s, err := readCluster(func(endpoint string) (reply.Object, error) {
			return reply.Parse(endpoint, endpoint, []byte(strings.ReplaceAll(texts[endpoint], "'", `"`)))
		})
		values := settings.New(settings.DefaultVersion)
		if err == nil {
			err = s.Complete(values, true, false)
		}
		if err == nil {
			err = Check(s.Apps, s.Nodes, values, s.Extras)
		}
		if err != nil && (!input.IsError(err) || strings.Contains(err.Error(), "carries more than its")) {
			t.Error(err)
		}
	})
}

func BenchmarkRead5000Nodes(b *testing.B) {
	const nodes, apps, perNode = 5000, 1000, 30
	holds := make([][][]cluster.Resources, apps)
	for app := range holds {
		holds[app] = make([][]cluster.Resources, nodes)
	}
	for i := range nodes * perNode {
		app := i * 7919 % 997
		holds[app][i%nodes] = append(holds[app][i%nodes], size(1024*cluster.MB(1+app%5), 1))
	}
	files, _, _ := repliesFor(holds)
	dir := files.write(b, b.TempDir())
	for b.Loop() {
		if _, err := Read(nil, dir); err != nil {
			b.Fatal(err)
		}
	}
}
