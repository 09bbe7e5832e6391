package fair

import (
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/atom"
)

// earmark is a starved application's first refusal on the room that preemption frees on one node.
type earmark struct {
	app  *app
	left cluster.Resources
}

// earmarks is one node's earmarks, oldest first. The list is replaced whole on every change.
type earmarks = atom.Pointer[[]earmark]

// track gives a node that has joined its place in the tables of preemption.
func (p *Policy) track(node *cluster.Node) {
	if all := *p.earmarks.Load(); p.config.Preemption.Enabled && int(node.ID) == len(all) {
		// Appending in place is safe: no reader of the old slice looks past its length.
		p.earmarks.Swap(new(append(all, new(earmarks))))
		p.tenants = append(p.tenants, tenants{})
	}
}

func (p *Policy) earmarksOn(node *cluster.Node) []earmark {
	if !p.config.Preemption.Enabled || p.config.Preemption.NoEarmark {
		return nil
	}
	if all := *p.earmarks.Load(); int(node.ID) < len(all) {
		if list := all[node.ID].Load(); list != nil {
			return *list
		}
	}
	return nil
}

func (p *Policy) earmarkFor(a *app, node *cluster.Node) *earmark {
	list := p.earmarksOn(node)
	for i := range list {
		if list[i].app == a && p.stands(list[i]) {
			return &list[i]
		}
	}
	return nil
}

// stands reports whether an earmark's application still needs it.
func (p *Policy) stands(mark earmark) bool {
	a := mark.app
	return a.books.Active() && p.starved(a, a.books.Used()) && *a.owed.Load() != starvation{}
}

// editEarmarks replaces a node's earmarks with what edit makes of a copy.
func (p *Policy) editEarmarks(node *cluster.Node, edit func([]earmark) []earmark) {
	slot := (*p.earmarks.Load())[node.ID]
	for {
		var list []earmark
		old := slot.Load()
		if old != nil {
			list = slices.Clone(*old)
		}
		if slot.CompareAndSwap(old, new(edit(list))) {
			break
		}
	}
	if p.books.Observer != nil {
		p.books.Observer.NodeChanged(node)
	}
}

func (p *Policy) addEarmark(a *app, node *cluster.Node, amount cluster.Resources) {
	if p.config.Preemption.NoEarmark {
		return
	}
	if len(p.earmarksOn(node)) == 0 {
		p.earmarked = append(p.earmarked, node)
	}
	p.editEarmarks(node, func(list []earmark) []earmark {
		if i := slices.IndexFunc(list, func(mark earmark) bool { return mark.app == a }); i >= 0 {
			list[i].left = list[i].left.Add(amount)
			return list
		}
		return append(list, earmark{a, amount})
	})
}

// useEarmark counts a grant against its application's earmark on the node, if it has one.
func (p *Policy) useEarmark(grant *cluster.Proposal) {
	if len(p.earmarksOn(grant.Node)) == 0 {
		return
	}
	a := appOf(grant.Ask.App)
	p.editEarmarks(grant.Node, func(list []earmark) []earmark {
		for i := range list {
			if list[i].app == a {
				list[i].left = list[i].left.Sub(grant.Ask.Size).Max(nothing)
			}
		}
		return slices.DeleteFunc(list, func(mark earmark) bool { return mark.left.IsZero() })
	})
}

// dropLapsedEarmarks runs on the tick. Hadoop does it on each offer; here an offer only ignores
// them, so that leaving one out changes nothing.
func (p *Policy) dropLapsedEarmarks() {
	lapsed := func(mark earmark) bool { return !p.stands(mark) }
	p.earmarked = slices.DeleteFunc(p.earmarked, func(node *cluster.Node) bool {
		if slices.ContainsFunc(p.earmarksOn(node), lapsed) {
			p.editEarmarks(node, func(list []earmark) []earmark { return slices.DeleteFunc(list, lapsed) })
		}
		return len(p.earmarksOn(node)) == 0
	})
}
