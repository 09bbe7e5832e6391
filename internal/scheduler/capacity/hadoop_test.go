//go:build hadoop

package capacity_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"allocbench/allocator/cluster"
	"allocbench/internal/hadoop/daemon"
	"allocbench/internal/hadoop/yarn"
	policy "allocbench/internal/policy/capacity"
	"allocbench/internal/scheduler/capacity"
	"allocbench/internal/settings"
)

// A size that few fractions divide, so that rounding shows.
var oddCluster = cluster.Resources{Memory: 3_000_017, VCores: 997}

// pairs writes the capacities and maximums of two sibling queues in one form.
type pairs func(r *rand.Rand) (capacities, maximums [2]string)

func percentages(r *rand.Rand) (capacities, maximums [2]string) {
	tenths, slip := 1+r.IntN(999), r.IntN(12)/11
	return [2]string{fmt.Sprint(float64(tenths) / 10), fmt.Sprint(float64(1000-tenths+slip) / 10)}, [2]string{fmt.Sprint(1 + r.IntN(100)), "-1"}
}

func weights(r *rand.Rand) (capacities, maximums [2]string) {
	return [2]string{fmt.Sprint(1+r.IntN(9), "w"), fmt.Sprint(r.IntN(20), ".5w")}, [2]string{"100", fmt.Sprint(1 + r.IntN(100))}
}

// amounts keeps memory and vcores in step: at start-up Hadoop compares them otherwise than on a refresh.
func amounts(scale int) pairs {
	return func(r *rand.Rand) (capacities, maximums [2]string) {
		size := func(n int) string { return fmt.Sprintf("[memory=%d,vcores=%d]", n*scale*1013, n*scale/4) }
		return [2]string{size(20 + r.IntN(80)), size(20 + r.IntN(80))}, [2]string{size(80 + r.IntN(90)), "100"}
	}
}

func anyParts(r *rand.Rand) (capacities, maximums [2]string) {
	part := func(most int) string {
		return [...]string{fmt.Sprint(1 + r.IntN(most)), fmt.Sprint(1+r.IntN(70), "%"), fmt.Sprint(1+r.IntN(5), "w")}[r.IntN(3)]
	}
	vector := func() string { return "[memory=" + part(2_000_000) + ",vcores=" + part(600) + "]" }
	return [2]string{vector(), vector()}, [2]string{"100", fmt.Sprint(30 + r.IntN(70))}
}

func randomTree(r *rand.Rand, top, below pairs) string {
	conf := "root.queues=a,b; root.b.queues=x,y;"
	for i, paths := range [][2]string{{"root.b", "root.a"}, {"root.b.x", "root.b.y"}} {
		capacities, maximums := []pairs{top, below}[i](r)
		for j, path := range paths {
			conf += fmt.Sprintf("%s.capacity=%s; %[1]s.maximum-capacity=%[3]s;", path, capacities[j], maximums[j])
		}
	}
	return conf
}

// TestAllotmentsMatchHadoop gives a real ResourceManager random queue trees. It must refuse the ones
// that we refuse, and give every queue of the others the same resources, to the MB.
func TestAllotmentsMatchHadoop(t *testing.T) {
	// Weights come last, because a queue that once had one keeps it through a refresh.
	legacyForms := [][2]pairs{{percentages, percentages}, {amounts(30), amounts(10)}, {percentages, amounts(10)}, {percentages, weights}, {weights, weights}}
	for mode, forms := range map[string][][2]pairs{"": legacyForms, dominant: legacyForms, dominant + vectors: {{percentages, weights}, {anyParts, anyParts}}} {
		t.Run(mode, func(t *testing.T) {
			rm := startHadoop(t, mode+twoLeaves+"root.b.queues=x,y; root.b.x.capacity=50; root.b.y.capacity=50")
			r, refused := rand.New(rand.NewPCG(1, 2)), 0
			for _, form := range forms {
				for range 20 {
					conf := mode + randomTree(r, form[0], form[1])
					c, ours := capacity.Config(values(t, conf), nil)
					switch theirs := rm.refresh(t, conf); {
					case (ours == nil) != (theirs == nil):
						t.Errorf("%s\nwe say %v\nHadoop says %.400v", conf, ours, theirs)
					case ours == nil:
						rm.compare(t, conf, c.Allot("", oddCluster))
					default:
						refused++
					}
				}
			}
			t.Logf("%d trees, of which both refused %d", 20*len(forms), refused)
		})
	}
}

type resourceManager struct {
	*daemon.Process
	admin yarn.Admin
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startHadoop(t *testing.T, conf string) resourceManager {
	installation := must(daemon.Find(t.Context(), settings.DefaultVersion, func(string) {}))
	config := must(daemon.NewConfig(values(t, conf), nil, nil))
	process := must(daemon.Start(t.Context(), installation, config, daemon.Options{Timeout: time.Minute, Stepped: true}))
	t.Cleanup(process.Stop)
	tracker := must(yarn.DialTracker(process.Tracker, daemon.AdminUser))
	must(tracker.Register(yarn.NodeID{Host: "127.0.0.1", Port: 1}, yarn.Resource{MB: int64(oddCluster.Memory), VCores: oddCluster.VCores}, yarn.Status{}))
	if err := process.Await(t.Context(), "add the node", func() (bool, error) {
		added, err := process.Handled("NODE_ADDED")
		return added > 0, err
	}); err != nil {
		t.Fatal(err)
	}
	return resourceManager{process, must(yarn.DialAdmin(process.Admin, daemon.AdminUser))}
}

func (rm resourceManager) refresh(t *testing.T, conf string) error {
	if err := rm.Reconfigure(must(daemon.NewConfig(values(t, conf), nil, nil))); err != nil {
		t.Fatal(err)
	}
	return rm.admin.RefreshQueues()
}

func (rm resourceManager) compare(t *testing.T, conf string, ours map[string]policy.Allotment) {
	queues := gjson.GetBytes(must(rm.Get("/ws/v1/cluster/scheduler")), "scheduler.schedulerInfo.queues.queue").Array()
	for _, q := range queues {
		queues = append(queues, q.Get("queues.queue").Array()...)
	}
	if len(queues) != len(ours)-1 {
		t.Fatalf("Hadoop lists %d queues below root", len(queues))
	}
	for _, q := range queues {
		resources := func(field string) cluster.Resources {
			return cluster.Resources{Memory: cluster.MB(q.Get(field + ".memory").Int()), VCores: q.Get(field + ".vCores").Int()}
		}
		path := q.Get("queuePath").String()
		got, guarantee, maximum := ours[path], resources("minEffectiveCapacity"), resources("maxEffectiveCapacity")
		percent := float32(q.Get("absoluteCapacity").Float())
		if got.Guarantee != guarantee || got.Maximum != maximum || min(got.AbsoluteCapacity, 1)*100 != percent {
			t.Errorf("%s\n%s: we give %+v, Hadoop %v up to %v, %v%%", conf, path, got, guarantee, maximum, percent)
		}
	}
}
