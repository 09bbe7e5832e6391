// Package loads lists the sources of applications, beside those that a scenario lists itself.
package loads

import (
	"allocbench/internal/load"
	"allocbench/internal/load/busy"
	"allocbench/internal/load/replayed"
	"allocbench/internal/load/resident"
	"allocbench/internal/load/traced"
	"allocbench/internal/scenario"
)

// Each returns nil if the scenario has no such load. One that supplies nodes comes before those that would.
var all = []func(*scenario.Scenario) (load.Source, error){resident.Open, replayed.Open, traced.Open, busy.Open}

// Open returns the sources that a scenario has.
func Open(s *scenario.Scenario) (sources []load.Source, err error) {
	for _, open := range all {
		source, err := open(s)
		if err != nil {
			return nil, err
		}
		if source != nil {
			sources = append(sources, source)
		}
	}
	return sources, nil
}
