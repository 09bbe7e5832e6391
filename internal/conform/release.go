package conform

import (
	"strings"

	"allocbench/internal/settings"
)

// has reports whether the case's release reads a key.
func (g *generator) has(key string) bool {
	d, _, _ := settings.Lookup(key)
	return d.ExistsIn(g.version)
}

// form returns a form of capacity, or percentages if the release lacks it.
func (g *generator) form(form capacityForm) capacityForm {
	if r := g.version.Release(); form == weights && !r.Weights || form == amounts && !r.AbsoluteCapacities {
		return percentages
	}
	return form
}

// fitRelease takes out of a finished case the keys and spellings that its release lacks.
func (g *generator) fitRelease() {
	r := g.version.Release()
	for key, value := range g.Config {
		namesResources := strings.HasPrefix(key, settings.AllocationPrefix) && strings.HasSuffix(key, "Resources") && strings.Contains(value, "=")
		endsNested := key == settings.FairPlacement.Name() && strings.Contains(value, "nestedUserQueue")
		switch {
		case !g.has(key), namesResources && !r.NamedFairResources:
			delete(g.Config, key)
		case endsNested && !r.NestedRuleEndsPolicy:
			g.Set(key, value+", default")
		case strings.HasSuffix(key, ".user-limit-factor") && value == "-1" && !r.UnlimitedUserFactor:
			g.Set(key, 1000)
		}
	}
	if g.childrenOf("root") == nil {
		return
	}
	g.Set(settings.Queues.Name("root"), strings.Join(g.afterRefresh(), ","))
	if !r.RepeatedLeafNames {
		eachStep(Submit, func(s *Step) { s.Queue = s.Queue[strings.LastIndexByte(s.Queue, '.')+1:] })(g.Case)
	}
}
