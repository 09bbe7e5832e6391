package settings

import (
	"errors"
	"slices"
	"strings"

	"allocbench/internal/policy/fair"
)

// AllocationPrefix starts the keys that stand for elements of the Fair Scheduler's allocation file.
// The rest of a key is the element's name, after the path of the queue that holds it.
const AllocationPrefix = "fair."

const fairQueuePrefix = AllocationPrefix + "<queue>."

// Top-level elements of the allocation file.
var (
	FairDefaultOrdering = ordering(AllocationPrefix+"defaultQueueSchedulingPolicy", "Policy of every queue that names none: fair or drf.").
				Check(notFIFO)
	FairDefaultMaxResources = limit(AllocationPrefix+"queueMaxResourcesDefault", "Maximum of every queue that has none, root and parents included.").Since(2, 8)
	FairDefaultMaxApps      = Int(FairAllocations, AllocationPrefix+"queueMaxAppsDefault", NoLimit, "maxRunningApps of every queue that has none, root and parents included.")
	FairDefaultMaxAMShare   = Float(FairAllocations, AllocationPrefix+"queueMaxAMShareDefault", 0.5, "maxAMShare of every leaf that has none.")
	FairDefaultUserMaxApps  = Int(FairAllocations, AllocationPrefix+"userMaxAppsDefault", NoLimit, "maxRunningApps of every user who has none.")
	FairUserMaxApps         = Int(FairAllocations, AllocationPrefix+"user.<user>.maxRunningApps", NoLimit, "Applications that the user may run at once; more wait.")

	FairDefaultMinShareTimeout  = Seconds(FairAllocations, AllocationPrefix+"defaultMinSharePreemptionTimeout", Forever, "Root's value, unless it has its own.")
	FairDefaultFairShareTimeout = Seconds(FairAllocations, AllocationPrefix+"defaultFairSharePreemptionTimeout", Forever, "Root's value, unless it has its own.")
	FairDefaultThreshold        = Float(FairAllocations, AllocationPrefix+"defaultFairSharePreemptionThreshold", 0.5, "Root's value, unless it has its own.")

	FairPlacement = Custom(FairAllocations, AllocationPrefix+"queuePlacementPolicy", "rules", nil,
		"Placement rules in order, as in: specified create=false, nestedUserQueue in default queue=users, default.", parseRules).Format(FormatRules)
)

// Elements of one queue in the allocation file. The scope is its full path.
var (
	FairQueues     = List(FairAllocations, fairQueuePrefix+"queues", "The queue's children.")
	FairQueueType  = Enum(FairAllocations, fairQueuePrefix+"type", "leaf", "A queue without children is a parent only if this says so.", "leaf", "parent")
	FairReservable = Bool(FairAllocations, fairQueuePrefix+"reservation", false, "A plan of the reservation system: applications run in NAME-default below it.").Since(2, 7)

	FairWeight   = Float(FairAllocations, fairQueuePrefix+"weight", 1, "Share relative to the queue's active siblings.")
	FairOrdering = ordering(fairQueuePrefix+"schedulingPolicy", "fair (by memory), drf (by the dominant resource) or, in a leaf, fifo. Not inherited.")

	FairMinResources      = limit(fairQueuePrefix+"minResources", "Below this the queue is served first. A percentage has no effect.")
	FairMaxResources      = limit(fairQueuePrefix+"maxResources", "Limit, as in 8192 mb, 4 vcores or memory-mb=8192, vcores=4, or 50% of the cluster.")
	FairMaxChildResources = limit(fairQueuePrefix+"maxChildResources", "Limit of each child that a placement rule creates.").Since(2, 9)
	FairMaxContainer      = limit(fairQueuePrefix+"maxContainerAllocation", "Largest container. Inherited. A percentage has no effect.").Since(3, 2)
	FairMaxApps           = Int(FairAllocations, fairQueuePrefix+"maxRunningApps", NoLimit, "Applications that may run at once; more wait.")
	FairMaxAMShare        = Float(FairAllocations, fairQueuePrefix+"maxAMShare", 0.5, "Fraction of a leaf's share that application masters may hold; -1 is no limit.")

	FairMinShareTimeout = Seconds(FairAllocations, fairQueuePrefix+"minSharePreemptionTimeout", Forever,
		"Time below minResources before the queue preempts. Inherited; never by default.")
	FairFairShareTimeout = Seconds(FairAllocations, fairQueuePrefix+"fairSharePreemptionTimeout", Forever,
		"Time below the threshold before an application preempts. Inherited; never by default.")
	FairThreshold = Float(FairAllocations, fairQueuePrefix+"fairSharePreemptionThreshold", 0.5,
		"Fraction of its fair share up to which an application preempts. Inherited.")
	FairPreemptable = Bool(FairAllocations, fairQueuePrefix+"allowPreemptionFrom", true, "False shields the queue and all below it.").Since(2, 9)

	FairSubmitACL = String(FairAllocations, fairQueuePrefix+"aclSubmitApps", "*",
		"Who may submit here and below: users, a space, groups. The default is root's; other queues add nobody.").KeepSpaces()
	FairAdminACL = String(FairAllocations, fairQueuePrefix+"aclAdministerApps", "*", "The same for administrators, who may also submit.").KeepSpaces()
)

func ordering(pattern, help string) *Key[fair.Ordering] {
	const policies = schedulerPackage + "fair.policies."
	classes := []string{policies + "FairSharePolicy", policies + "DominantResourceFairnessPolicy", policies + "FifoPolicy"}
	orderings := []fair.Ordering{fair.ByMemory, fair.ByDominant, fair.ByArrival}
	k := Custom(FairAllocations, pattern, "enum", fair.ByMemory, help, func(text string) (fair.Ordering, error) {
		i := max(slices.Index(classes, text), slices.Index(orderings, fair.Ordering(strings.ToLower(text))))
		if i < 0 {
			return "", errors.New("must be fair, drf or fifo; benchrun cannot run a policy class of your own")
		}
		return orderings[i], nil
	})
	k.declaration.Choices, k.reformat = []string{"fair", "drf", "fifo"}, true
	return k
}

func notFIFO(ordering fair.Ordering) error {
	if ordering == fair.ByArrival {
		return errors.New("must be fair or drf, because fifo is for leaves only")
	}
	return nil
}
