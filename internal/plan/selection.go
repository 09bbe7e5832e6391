package plan

import (
	"slices"
	"strings"

	"allocbench/internal/input"
	"allocbench/internal/load"
)

// Selection says who is asked about, among the applications that a plan has anyway.
type Selection = load.Selection

// hasSelectable reports whether a load has applications that could be asked about.
func (p *Plan) hasSelectable() bool {
	return slices.ContainsFunc(p.offered, func(l load.Load) bool {
		_, ok := l.(load.Selector)
		return ok
	})
}

// Selecting asks about some of the plan's applications. One of a load takes the place of the default request.
func (p *Plan) Selecting(s Selection) (*Plan, error) {
	changed := *p
	changed.Selection, changed.Loads = s, slices.Clone(p.offered)
	if s.Empty() || s.App != "" && p.Listed.Has(s.App) {
		return &changed, nil
	}
	found := false
	for i, l := range p.offered {
		if selector, ok := l.(load.Selector); ok {
			if selected, ok := selector.Select(s); ok {
				changed.Loads[i], found = selected, true
			}
		}
	}
	if !found {
		return nil, nobody(s)
	}
	if p.Listed.Implied {
		changed.Listed = p.Listed.Background()
		changed.Listed.Containers, changed.Listed.Implied = 0, false
	}
	return &changed, nil
}

func nobody(s Selection) error {
	const request = "; to ask what a new application would meet, add --containers"
	switch {
	case s.App != "":
		return input.Errorf("no application is named %.80q; give a name from the scenario or the trace, or an ID from the snapshot's apps.json", s.App)
	case len(s.Users) == 0:
		return input.Errorf("no application of the load is in the queue %.80q"+request, strings.Join(s.Queues, ","))
	case len(s.Queues) == 0:
		return input.Errorf("no application of the load is by the user %.80q"+request, strings.Join(s.Users, ","))
	}
	return input.Errorf("no application of the load is by the user %.80q in the queue %.80q"+request, strings.Join(s.Users, ","), strings.Join(s.Queues, ","))
}
