package cluster

import "slices"

// An ask for the default partition may borrow a node of a shared one, whose label is not exclusive.
// The container is then charged in the node's partition, where no queue's maximum binds it.

// Shared reports whether a partition's nodes can be borrowed.
func (c *Cluster) Shared(p Partition) bool {
	return p != 0 && slices.Contains(c.options.Shared, c.labels[p])
}

// MayBorrow reports whether the ask may use the nodes of shared partitions.
func (k *Ask) MayBorrow() bool {
	return k.Partition == 0 && (!k.Master || k.App.cluster.options.MastersBorrow)
}

// Borrowed reports whether the container runs outside the partition that it was asked for in.
func (c *Container) Borrowed() bool { return c.Node.Partition != c.Ask.Partition }

// Room returns what applications hold of the partitions that an ask may use, and their size.
func (c *Cluster) Room(ask *Ask) (allocated, total Resources) {
	for p := range Partition(len(c.labels)) {
		if p == ask.Partition || c.Shared(p) && ask.MayBorrow() {
			allocated, total = allocated.Add(c.Allocated(p)), total.Add(c.Total(p))
		}
	}
	return allocated, total
}

// usagesIn returns the accounts that the ask's containers in a partition are charged to, in the order of claims.
func (k *Ask) usagesIn(p Partition) []*Usage {
	if p == k.Partition {
		return k.usages
	}
	return k.App.partitions[p].usages
}
