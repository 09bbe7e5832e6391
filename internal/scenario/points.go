package scenario

import (
	"cmp"
	"reflect"
	"slices"

	"allocbench/internal/input"
	"allocbench/internal/settings"
)

// MaxCells is the most configurations in one run.
const MaxCells = 5_000

// Point is one variant at one point of the sweep, folded into a scenario that has neither.
type Point struct {
	Scenario
	Variant Variant
	Swept   Settings
}

// Points checks what the scenario says by itself, and expands its variants and sweep.
func (s *Scenario) Points() ([]Point, error) {
	// A scenario that was built in Go gets the checks that a file does.
	file, err := s.YAML()
	if err == nil {
		_, err = Parse("scenario", file)
	}
	if err != nil {
		return nil, err
	}
	combinations, err := s.Sweep.combinations()
	if err := cmp.Or(err, s.checkVariants(len(combinations))); err != nil {
		return nil, err
	}
	variants := s.Variants
	if len(variants) == 0 {
		variants = []Variant{{}}
	}
	whole := *s
	whole.Inputs = cmp.Or(s.Inputs, &input.Files{})
	var points []Point
	for _, variant := range variants {
		for _, swept := range combinations {
			p := Point{Variant: variant, Swept: swept}
			at, err := whole.at(variant, swept)
			if err == nil && len(s.Variants)+len(s.Sweep) > 0 {
				at.unswept, at.first, err = whole.withLoadOf(p, Point{Variant: variants[0], Swept: combinations[0]})
			}
			if err != nil {
				return nil, err
			}
			if err := at.checkTimes(); err != nil {
				return nil, err
			}
			p.Scenario = *at
			points = append(points, p)
		}
	}
	return points, nil
}

// at folds a variant and a point of the sweep into a copy of the scenario.
func (s *Scenario) at(variant Variant, swept Settings) (*Scenario, error) {
	folded := *s
	folded.Config, folded.Variants, folded.Fitted, folded.Sweep = s.under(variant.Config), nil, nil, nil
	for _, setting := range swept {
		if err := folded.SetAt(setting.Key, setting.Value, setting.Place); err != nil {
			return nil, err
		}
	}
	return &folded, nil
}

// withLoadOf returns the scenario without its variants and sweep, and at its first point, but for the parts
// of p that describe the load itself.
func (s *Scenario) withLoadOf(p, start Point) (unswept, first *Scenario, err error) {
	var own Variant
	if p.Variant.MakesUpLoad() {
		own, start.Variant = p.Variant, p.Variant
	}
	ofLoad := slices.DeleteFunc(slices.Clone(p.Swept), func(s Setting) bool { return s.Key != "busy" })
	if unswept, err = s.at(own, ofLoad); err == nil {
		first, err = s.at(start.Variant, slices.Concat(start.Swept, ofLoad))
	}
	return unswept, first, err
}

func (s *Scenario) checkVariants(points int) error {
	if len(s.Variants)*points > MaxCells {
		return TooManyCells()
	}
	var names []string
	for _, variant := range s.Variants {
		if variant.Name == "" || slices.Contains(names, variant.Name) {
			return variant.PlaceOf("name").Errorf("each variant needs a name of its own")
		}
		names = append(names, variant.Name)
	}
	for _, fitted := range s.Fitted {
		if len(fitted.Variants) == 0 || len(fitted.Settings) == 0 {
			return fitted.PlaceOf().Errorf("an entry under fitted needs its variants and its settings")
		}
		for _, name := range fitted.Variants {
			if !slices.Contains(names, name) {
				return fitted.PlaceOf("variants").Errorf("no variant is named %.80q; %s", name, settings.Hint(name, names))
			}
		}
		for _, key := range fitted.Settings {
			if _, _, ok := settings.Lookup(key); !ok {
				return fitted.PlaceOf("settings").Errorf("unknown setting %.200q; docs/settings.md lists the known ones", key)
			}
		}
	}
	return nil
}

func (s *Scenario) checkTimes() error {
	switch {
	case max(s.Deadline, s.Warmup, s.Window) == Forever:
		return s.PlaceOf("deadline", "window", "warmup").Errorf("deadline, warmup and window cannot be forever: every trial has to end")
	case s.Warmup > 0 && s.Window == 0:
		return s.PlaceOf("warmup").Errorf("a warmup needs a window to measure after it; add one")
	case s.Deadline > 0 && s.Deadline < s.Warmup+s.Window:
		return s.PlaceOf("deadline").Errorf("the deadline comes before the window closes at %s; raise it", s.Warmup+s.Window)
	}
	return nil
}

// under returns c with the variant's parts in place of its own.
func (c Config) under(variant Config) Config {
	merged, over := reflect.ValueOf(&c).Elem(), reflect.ValueOf(variant)
	all := slices.Concat(c.Settings, variant.Settings)
	for i := range merged.NumField() {
		if merged.Type().Field(i).IsExported() && !over.Field(i).IsZero() {
			merged.Field(i).Set(over.Field(i))
		}
	}
	c.Settings = all
	for key, place := range variant.places {
		c.SetPlace(key, place)
	}
	return c
}

// TooManyCells refuses a run of more than MaxCells.
func TooManyCells() error {
	return input.Errorf("the run has more than the limit of %d cells; sweep fewer values, or use fewer variants or container counts", MaxCells)
}
