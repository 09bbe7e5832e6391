package scheduler

import "allocbench/allocator/cluster"

// Layout is what a configuration gives each queue.
type Layout struct {
	Step    cluster.Resources // container sizes are multiples of it
	Largest cluster.MB        // the largest container that every queue admits
	// Labels has each partition that a queue has settings for, and is true if one has a share of it.
	Labels map[string]bool
	// Allot lists, parents first, the queues that may use a partition of the given size.
	Allot func(label string, total cluster.Resources) []Queue
	// Admit refuses an application that is already in the cluster, if it would not be let in. It is nil if all are.
	Admit func(id, user, queue string, largest cluster.Resources) error

	SharesNeedSize     bool              // the shares are not fractions, so they mean nothing without the cluster's size
	NotCreated         map[string]string // by path, why Hadoop does not create a declared queue
	ShareTitle, Legend string            // for a table of the queues
}

// Queue is one queue's part of one partition. A nil limit does not apply to it.
type Queue struct {
	Path, Ordering string
	Written        string // the capacity or weight as configured
	Leaf           bool
	Closed         bool // it runs no applications
	Remarks        []string

	Weight         float64 // its claim, relative to its siblings'
	Share, Maximum cluster.Resources
	Minimum        *cluster.Resources
	// PerUser and Masters are a leaf's user limit and AM limit in an idle cluster, in whole containers.
	PerUser, Masters *cluster.Resources
	UserMemory       cluster.MB // the user limit before rounding; 0 if there is none
}
