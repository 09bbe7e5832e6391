package trace

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/master/tasks"
	"allocbench/workloads"
)

// The fixed shapes of a mix.
const (
	tasksSigma    = 1.6 // log-normal: the largest 10% of applications hold about 60% of the tasks
	taskTimeSigma = 1.0
	longestTask   = 8 // times the median
	taskSkew      = 0.4
	reduceChance  = 0.4 // that a second stage follows, with a fifth of the tasks
	burstChance   = 0.1 // that an arrival starts a burst from the same user
	burstLength   = 8   // its mean
	burstGap      = 0.05
)

// sampleSize is how many jobs show how large a whole trace will be, without drawing it.
const sampleSize = 50_000

// Generator is a mix with its seed: one trace, which can be read any number of times.
type Generator struct {
	Summary
	mix           Mix
	seed          uint64
	queues, sizes []float64 // cumulative weights
	lastShare     float64   // how much of the last job the load has room for
	gaps          float64   // the sum of all gaps, which is stretched to Span
}

// NewGenerator draws jobs until they add up to the load, and cuts the last one down to fit, so
// that even a short trace with a heavy tail meets it. It keeps none of them.
func NewGenerator(mix Mix, seed uint64) (*Generator, error) {
	if err := mix.check(); err != nil {
		return nil, err
	}
	g := &Generator{mix: mix, seed: seed, queues: cumulative(mix.Queues), sizes: cumulative(mix.Sizes)}
	g.Span = mix.Span
	draws := g.start()
	total := mix.Load * float64(mix.Memory) * mix.Span.Seconds()
	for work := total; work > 0; {
		d := draws.draw()
		needs := d.taskTime.Seconds() * (float64(d.size.Memory)*float64(d.maps+d.reduces) + float64(mix.Master.Memory)*d.masterLife())
		needs += mix.MasterStart.Seconds() * float64(mix.Master.Memory)
		g.lastShare = min(1, work/needs)
		d.shrink(g.lastShare)
		work -= needs
		tasks := d.maps + d.reduces
		g.gaps += d.gap
		g.Apps++
		g.Containers += int64(tasks)
		g.Serial = addSerial(addSerial(g.Serial, 1, mix.MasterStart), tasks, d.taskTime)
		if done := 1 - max(0, work)/total; (g.Apps >= sampleSize || work <= 0) && (float64(g.Apps) > done*MaxApps || float64(g.Containers) > done*MaxContainers) {
			return nil, fmt.Errorf("the mix passes the limit of %d applications or %d containers; shorten it or lengthen its tasks", MaxApps, int64(MaxContainers))
		}
	}
	for _, queue := range mix.Queues {
		g.Queues = append(g.Queues, queue.Value)
	}
	slices.Sort(g.Queues)
	return g, nil
}

func cumulative[T any](shares []Share[T]) []float64 {
	sums := make([]float64, len(shares))
	total := 0.0
	for i, share := range shares {
		total += share.Weight
		sums[i] = total
	}
	return sums
}

// Jobs reads the trace from its start.
func (g *Generator) Jobs() Jobs { return g.start() }

func (g *Generator) start() *generated {
	return &generated{Generator: g, random: rand.New(rand.NewPCG(g.seed, 0x7472616365))}
}

type generated struct {
	*Generator
	random      *rand.Rand
	made        int64
	elapsed     float64 // the sum of the gaps so far
	last        time.Duration
	inBurst     bool
	queue, user int
}

// drawn is the random part of one job.
type drawn struct {
	gap           float64 // until the next arrival
	maps, reduces int
	taskTime      time.Duration
	size          cluster.Resources
	seed          uint64
}

func (d *drawn) shrink(share float64) {
	d.maps, d.reduces = max(1, int(float64(d.maps)*share)), int(float64(d.reduces)*share)
}

// masterLife estimates how long the master lives if nothing waits, in task times: a stage lasts as
// long as its slowest task.
func (d drawn) masterLife() float64 {
	life := 0.0
	for _, tasks := range [...]int{d.maps, d.reduces} {
		if tasks > 0 {
			slowest := math.Sqrt2 * math.Erfinv(2*(float64(tasks)-0.375)/(float64(tasks)+0.25)-1) // Blom's estimate
			life += math.Exp(taskSkew * (slowest - taskSkew/2))
		}
	}
	return life
}

func (g *generated) draw() drawn {
	r, mix := g.random, &g.mix
	if g.inBurst {
		g.inBurst = r.Float64() > 1.0/burstLength
	} else {
		g.queue = g.pick(g.queues)
		g.user = int(float64(mix.Users) * math.Pow(r.Float64(), 2)) // a few users submit most
		g.inBurst = r.Float64() < burstChance
	}
	d := drawn{gap: r.ExpFloat64(), size: mix.Sizes[g.pick(g.sizes)].Value, seed: r.Uint64()}
	if g.inBurst {
		d.gap *= burstGap
	}
	d.maps = int(max(1, min(math.Round(float64(mix.Tasks)*math.Exp(tasksSigma*r.NormFloat64())), float64(mix.MaxTasks))))
	if r.Float64() < reduceChance {
		d.reduces = d.maps / 5
		d.maps -= d.reduces
	}
	d.taskTime = tasks.WholeMillis(float64(mix.TaskTime) * min(math.Exp(taskTimeSigma*r.NormFloat64()), longestTask))
	return d
}

func (g *generated) pick(sums []float64) int {
	return sort.SearchFloat64s(sums, g.random.Float64()*sums[len(sums)-1])
}

func (g *generated) Next() (*App, error) {
	if g.made == g.Apps {
		return nil, io.EOF
	}
	g.made++
	d := g.draw()
	if g.made == g.Apps {
		d.shrink(g.lastShare)
	}
	g.last = max(g.last, g.mix.timeOf(g.elapsed/g.gaps))
	g.elapsed += d.gap
	job := &App{Kind: Generated, Submission: workloads.Submission{
		Name:  "job" + strconv.FormatInt(g.made, 10),
		User:  "user" + strconv.Itoa(g.queue*g.mix.Users+g.user+1),
		Queue: g.mix.Queues[g.queue].Value, At: g.last, Requested: d.maps + d.reduces,
		Master: g.mix.Master, MasterStart: g.mix.MasterStart,
	}}
	stage := func(priority int32, count int) Stage {
		return Stage{{Priority: priority, Size: d.size, Runs: []Run{{Count: count, For: d.taskTime}}, Skew: taskSkew, Seed: d.seed + uint64(priority)}}
	}
	job.Stages = append(job.Stages, stage(mapPriority, d.maps))
	if d.reduces > 0 {
		job.Stages = append(job.Stages, stage(reducePriority, d.reduces))
	}
	return job, nil
}
