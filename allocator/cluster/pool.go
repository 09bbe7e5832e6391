package cluster

import "allocbench/internal/atom"

// page is the unit in which containers are made. At this size Go aligns it with the cache lines.
type page [512]Container

const pageSize = uint32(len(page{}))

// pool recycles containers so that a grant allocates nothing. Owners push ended containers on their
// shard's stack and a worker takes the whole stack at once, which leaves no room for the ABA problem.
type pool struct {
	pages  table[atom.Pointer[page]]
	made   atom.Word // pages
	closed Container // an inbox that points here takes no more
}

// Container returns the container with an ID, or nil if it has ended. It is for the owner.
func (c *Cluster) Container(id ContainerID) *Container {
	index := uint32(id)
	if uint64(index/pageSize) >= c.pool.made.Load() {
		return nil
	}
	if page := c.pool.pages.at(index / pageSize).Load(); page != nil && page[index%pageSize].generation == uint32(id>>32) {
		return &page[index%pageSize]
	}
	return nil
}

// refill returns a list of unused containers. Shards lend each other none, so that no two cores use one page.
func (p *pool) refill(shard *Shard) *Container {
	if list := shard.spare.Swap(nil); list != nil {
		return list
	}
	number, fresh := uint32(p.made.Add(1)-1), new(page)
	var list *Container
	for i := int(pageSize) - 1; i >= 0; i-- {
		container := &fresh[i]
		container.index, container.generation, container.next = number*pageSize+uint32(i), 1, list
		list = container
	}
	p.pages.at(number).Swap(fresh)
	return list
}

// inUse yields every container that has been granted and has not ended. No worker may be running.
func (p *pool) inUse(yield func(*Container) bool) {
	for number := range uint32(p.made.Load()) {
		page := p.pages.at(number).Load()
		for i := range page {
			if page[i].State != unused && !yield(&page[i]) {
				return
			}
		}
	}
}

// retire frees a container's room on its node and adds it to spent.
func (c *Cluster) retire(container *Container, spent *chain) {
	container.Node.add(container.Ask.size, -1)
	if container.killable {
		c.killables.leaveNode(container)
	}
	c.nodeChanged(container.Node)
	container.State, container.Ask = unused, nil
	container.generation++
	spent.prepend(container)
}

func (c *Cluster) recycle(shard *Shard, spent chain) {
	if spent.first != nil {
		spent.pushOn(&shard.spare, &c.pool.closed)
	}
}

// Stopped frees the room of a Stopping container, once its node has reported that it ended.
func (c *Cluster) Stopped(container *Container) {
	var spent chain
	shard := container.Ask.App.Shard
	c.retire(container, &spent)
	c.recycle(shard, spent)
}
