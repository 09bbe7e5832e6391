package settings

import (
	"math"
	"time"

	"allocbench/allocator/cluster"
)

// What a Spark application asks YARN for.
var (
	SparkDeployMode = Enum(SparkDefaults, "spark.submit.deployMode", "client",
		"Where the driver runs: in the client, or in the master's container.", "client", "cluster")
	SparkQueue       = String(SparkDefaults, "spark.yarn.queue", "default", "The YARN queue, unless the application names one.")
	SparkPriority    = Int(SparkDefaults, "spark.yarn.priority", 0, "The YARN priority, unless the application has one.")
	SparkMaxAttempts = Int(SparkDefaults, "spark.yarn.maxAppAttempts", 0, "Attempts of the master, if fewer than the cluster allows; 0 leaves it to that.")
	SparkLabel       = String(SparkDefaults, "spark.yarn.executor.nodeLabelExpression", "", "The node label for executors.")
	SparkMasterLabel = String(SparkDefaults, "spark.yarn.am.nodeLabelExpression", "", "The node label for the master.")

	SparkExecutors = Int(SparkDefaults, "spark.executor.instances", 2,
		"Executors to ask for, unless the application gives a count.").Check(AtLeast(0))
	SparkExecutor = sparkContainer("spark.executor", "an executor", 1024)
	SparkDriver   = sparkContainer("spark.driver", "the master in cluster mode", 1024)
	SparkMaster   = sparkContainer("spark.yarn.am", "the master in client mode", 512)

	SparkExecutorOverhead = sparkOverhead("executor")
	SparkDriverOverhead   = sparkOverhead("driver")

	SparkUnmanagedMaster = Bool(SparkDefaults, "spark.yarn.unmanagedAM.enabled", false,
		"In client mode, run the master in the client, without a container.")
	SparkOffHeapEnabled = Bool(SparkDefaults, "spark.memory.offHeap.enabled", false, "Add the off-heap size to each executor.")
	SparkOffHeapSize    = sparkSize("spark.memory.offHeap.size", 0, "b", "Off-heap memory of an executor.")
	SparkIsPython       = Bool(SparkDefaults, "spark.yarn.isPython", false, "A Python application. spark-submit sets this for a .py file.")
	SparkPythonMemory   = sparkSize("spark.executor.pyspark.memory", 0, "m", "Added to each executor of a Python application.")
)

// GPUs and other resources.
var (
	SparkExecutorResources = SparkResources{sparkResource("executor", "an executor"), yarnResource("executor", "an executor")}
	SparkDriverResources   = SparkResources{sparkResource("driver", "the master in cluster mode"), yarnResource("driver", "the master in cluster mode")}
	SparkMasterResources   = SparkResources{YARN: yarnResource("am", "the master in client mode")}

	SparkTaskResource = Float(SparkDefaults, "spark.task.resource.<resource>.amount", 0,
		"How much of an executor's resource a task takes.").Check(Between(0.0, math.MaxInt32))
	SparkGPUName  = String(SparkDefaults, "spark.yarn.resourceGpuDeviceName", "yarn.io/gpu", "YARN's name for Spark's gpu.")
	SparkFPGAName = String(SparkDefaults, "spark.yarn.resourceFpgaDeviceName", "yarn.io/fpga", "YARN's name for Spark's fpga.")
)

// SparkResources holds the keys that give one kind of container resources, by Spark's names and by YARN's.
type SparkResources struct{ Spark, YARN *Key[int] }

func sparkResource(role, what string) *Key[int] {
	return Int(SparkDefaults, "spark."+role+".resource.<resource>.amount", 0, "A resource of "+what+". YARN is asked only for gpu and fpga.").Check(AtLeast(0))
}

func yarnResource(role, what string) *Key[int] {
	return Int(SparkDefaults, "spark.yarn."+role+".resource.<resource>.amount", 0, "A resource of "+what+", by YARN's name for it.").Check(AtLeast(0))
}

// LocalInput is the value of [Input] for data on the cluster's own nodes.
const LocalInput = "local"

// Input decides whether MapReduce, and Spark under dynamic allocation, name hosts in their asks.
var Input = Enum(Benchrun, "benchrun.input", "remote",
	"Where jobs read their input: remote, as from S3, or local, as from HDFS on every node.", "remote", LocalInput)

// The master's allocate loop and the registration gate.
var (
	SparkInitialInterval = sparkTime("spark.yarn.scheduler.initial-allocation.interval", 200*time.Millisecond, "ms",
		"The master's first pause while requests are pending. It doubles up to the heartbeat interval.").
		Check(AtLeast(time.Millisecond)).Tune("50ms", "100ms", "200ms")
	SparkHeartbeatInterval = sparkTime("spark.yarn.scheduler.heartbeat.interval-ms", 3*time.Second, "ms",
		"The master's longest pause between allocate calls.").
		Check(AtLeast(time.Millisecond)).Tune("200ms", "500ms", "1000ms", "3000ms")
	SparkLaunchMonitorInterval = sparkTime("spark.yarn.clientLaunchMonitorInterval", time.Second, "ms",
		"In client mode, how often the driver checks whether its master is up.").Check(AtLeast(time.Millisecond))
	SparkGateRatio = Float(SparkDefaults, "spark.scheduler.minRegisteredResourcesRatio", 0.8,
		"The share of its executors that Spark waits for before it starts work.").Check(AtLeast(0.0))
	SparkGateTimeout = sparkTime("spark.scheduler.maxRegisteredResourcesWaitingTime", 30*time.Second, "ms",
		"How long Spark waits for that share.")
)

// Dynamic allocation.
var (
	SparkDynamic        = Bool(SparkDefaults, "spark.dynamicAllocation.enabled", false, "Move the executor count with the backlog of tasks.")
	SparkDynamicMin     = Int(SparkDefaults, "spark.dynamicAllocation.minExecutors", 0, "The fewest executors.").Check(AtLeast(0))
	SparkDynamicMax     = Int(SparkDefaults, "spark.dynamicAllocation.maxExecutors", math.MaxInt32, "The most executors.").Check(AtLeast(0))
	SparkDynamicInitial = Int(SparkDefaults, "spark.dynamicAllocation.initialExecutors", 0,
		"Executors to start with, if more than minExecutors and spark.executor.instances.").Check(AtLeast(0))
	SparkDynamicRatio = Float(SparkDefaults, "spark.dynamicAllocation.executorAllocationRatio", 1,
		"The share of full parallelism to ask for.").Check(Between(0.0, 1))
	SparkBacklogTimeout = sparkTime("spark.dynamicAllocation.schedulerBacklogTimeout", time.Second, "s",
		"How long tasks are pending before the first executor is added.")
	SparkSustainedTimeout = sparkTime("spark.dynamicAllocation.sustainedSchedulerBacklogTimeout", time.Second, "s",
		"The time between further, doubling steps. Unset, it is schedulerBacklogTimeout.")
	SparkIdleTimeout = sparkTime("spark.dynamicAllocation.executorIdleTimeout", time.Minute, "s",
		"How long an executor has no task before it is released.")
)

// Scheduling inside the application. Spark has no keys for a pool: spark.pool.* stands for the
// entries of fairscheduler.xml.
var (
	SparkTaskCPUs      = Int(SparkDefaults, "spark.task.cpus", 1, "Cores that a task takes.").Check(AtLeast(1))
	SparkSchedulerMode = Enum(SparkDefaults, "spark.scheduler.mode", "FIFO", "The order of jobs. FIFO ignores pools.", "FIFO", "FAIR")
	SparkPool          = String(SparkDefaults, "spark.scheduler.pool", "", "The pool of DataFrame jobs. RDD jobs ignore it.")
	SparkPoolsFile     = fileName("spark.scheduler.allocation.file",
		"The pools file. Only its last name is kept, and looked for in a directory given with --conf.")

	SparkPoolMode = Enum(SparkDefaults, "spark.pool.<pool>.schedulingMode", "FIFO",
		"The order of jobs inside a pool of fairscheduler.xml.", "FIFO", "FAIR")
	SparkPoolWeight     = Int(SparkDefaults, "spark.pool.<pool>.weight", 1, "A pool's share of the task slots.")
	SparkPoolMinShare   = Int(SparkDefaults, "spark.pool.<pool>.minShare", 0, "Running tasks that a pool gets before weights count.")
	SparkPoolUnreadable = List(SparkDefaults, "spark.pool.<pool>.unreadable",
		"Set by the file's reader: the pool's elements that Spark would replace with their defaults.")
)

// Start-up costs. They are properties of a cluster, not of Spark: benchrun calibrate fits them.
var (
	SparkClientStart = Duration(Benchrun, "benchrun.spark.client-start", 2*time.Second,
		"From running spark-submit until it starts to submit; in client mode, until the SparkContext starts.")
	SparkSubmit = Duration(Benchrun, "benchrun.spark.submit", time.Second,
		"From there until the ResourceManager has the application, uploads included.")
	SparkMasterStart = Duration(Benchrun, "benchrun.spark.master-start", 3*time.Second,
		"From the launch of the master's container until it asks for executors.")
	SparkExecutorLaunch = Duration(Benchrun, "benchrun.spark.executor-launch", 200*time.Millisecond,
		"The share of a node that starting one executor takes: n of them together need n times this.")
	SparkExecutorStart = Duration(Benchrun, "benchrun.spark.executor-start", 2*time.Second,
		"From the launch of an executor until it has registered, on a node that is not short of processor.")
	SparkOneHost = Bool(Benchrun, "benchrun.spark.one-host", false,
		"All nodes run on one machine, as in a test cluster, so that all starting executors share its processor.")
	SparkExit = Duration(Benchrun, "benchrun.spark.exit", 500*time.Millisecond,
		"From the end of the work until spark-submit has exited.")
	SparkPerExecutor = Duration(Benchrun, "benchrun.spark.per-executor", 0,
		"What each running executor adds to the application's work: the driver has to set it up and stop it.").Check(Between(0, time.Minute))
)

// SparkContainer holds the keys that size one kind of container.
type SparkContainer struct {
	Memory, Overhead *Key[cluster.MB]
	Cores            *Key[int]
}

func sparkContainer(prefix, what string, heap cluster.MB) SparkContainer {
	return SparkContainer{
		Memory: sparkSize(prefix+".memory", heap, "m", "Heap of "+what+".").Check(AtLeast[cluster.MB](1)),
		Overhead: sparkSize(prefix+".memoryOverhead", SparkMinOverhead, "m",
			"Memory that "+what+" asks for beyond its heap. Unset, it grows with the heap."),
		Cores: Int(SparkDefaults, prefix+".cores", 1, "Cores of "+what+".").Check(AtLeast(1)),
	}
}

// Unless it is set, overhead is this share of the heap, and at least this much.
const (
	SparkOverheadFactor            = 0.1
	SparkMinOverhead    cluster.MB = 384
)

// SparkOverhead holds the further keys that decide the driver's or an executor's overhead.
type SparkOverhead struct {
	Legacy, Min       *Key[cluster.MB]
	Factor, EMRFactor *Key[float64]
}

func sparkOverhead(role string) SparkOverhead {
	key := "spark." + role + ".memoryOverhead"
	return SparkOverhead{
		Legacy: sparkSize("spark.yarn."+role+".memoryOverhead", SparkMinOverhead, "m", "The name of "+key+" before Spark 2.3."),
		Min:    sparkSize("spark."+role+".minMemoryOverhead", SparkMinOverhead, "m", "The least overhead, if "+key+" is unset."),
		Factor: Float(SparkDefaults, key+"Factor", SparkOverheadFactor,
			"Overhead as a share of the heap, if "+key+" is unset.").Check(Between(0.0, 1000)),
		EMRFactor: Float(SparkDefaults, "spark.yarn."+role+".memoryOverheadFactor", SparkOverheadFactor,
			"EMR's share, if "+key+"Factor is unset.").Check(Between(0.0, 1000)),
	}
}
