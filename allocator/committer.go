package allocator

import (
	"slices"
	"time"

	"allocbench/allocator/cluster"
)

// committer simulates Hadoop's one commit thread: proposals wait in line for it, and may have gone
// stale by their turn.
type committer struct {
	placer *Placer
	line   []queued
	head   int
	free   time.Duration // when it will have finished all that are in line
}

type queued struct {
	cluster.Proposal
	done time.Duration
}

func (c *committer) waiting() int { return len(c.line) - c.head }

func (c *committer) add(at time.Duration, p *cluster.Proposal) {
	if c.head > 0 && c.head >= len(c.line)/2 {
		c.line, c.head = slices.Delete(c.line, 0, c.head), 0
	}
	c.free = max(c.free, at) + c.placer.costs.Commit
	entry := queued{*p, c.free}
	entry.More = slices.Clone(p.More)
	c.line = append(c.line, entry)
	p.Ask.App.Proposed += containersIn(p)
}

func containersIn(p *cluster.Proposal) int {
	if p.Action != cluster.Grant {
		return 0
	}
	return 1 + len(p.More)
}

func (c *committer) Step(now time.Duration) time.Duration {
	p := &c.line[c.head].Proposal
	c.head++
	app := p.Ask.App
	if app.Proposed >= app.Pending(p.Ask.Partition) {
		app.Touch() // it was passed over for having no more to ask, and may have again
	}
	app.Proposed -= containersIn(p)
	c.placer.commit(now, p)
	return c.Next()
}

func (c *committer) Next() time.Duration {
	if c.waiting() == 0 {
		return Never
	}
	return c.line[c.head].done
}

// CatchUp has nothing to pass: every commit matters.
func (c *committer) CatchUp(time.Duration) {}
