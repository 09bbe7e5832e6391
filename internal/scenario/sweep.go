package scenario

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"allocbench/internal/input"
	"allocbench/internal/settings"
)

// Sweep lists the one or two things that vary, each with its values.
type Sweep []Axis

// Axis is a setting, or the name of a flag such as nodes, and the values that it takes.
type Axis struct {
	Key    string
	Values []string
	Place  input.Place
}

// ParseAxis reads KEY=A,B,C.
func ParseAxis(text string, place input.Place) (Axis, error) {
	key, list, _ := strings.Cut(text, "=")
	var sweep Sweep
	sweep.AddEntry(strings.TrimSpace(key), []string{list}, place)
	if sweep[0].Key == "" || slices.Contains(sweep[0].Values, "") {
		return Axis{}, place.Errorf("%s is not of the form KEY=A,B,C", settings.Quote(text))
	}
	return sweep[0], nil
}

// AddEntry takes one pair of a YAML mapping. A lone value is split at its commas.
func (s *Sweep) AddEntry(key string, values []string, place input.Place) {
	if len(values) == 1 {
		values = strings.Split(values[0], ",")
	}
	for i := range values {
		values[i] = input.WithoutCredentials(strings.TrimSpace(values[i]))
	}
	*s = append(*s, Axis{Key: key, Values: values, Place: place})
}

// MarshalYAML implements [yaml.Marshaler].
func (s Sweep) MarshalYAML() (any, error) {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, axis := range s {
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, value := range axis.Values {
			list.Content = append(list.Content, scalarNode(value))
		}
		mapping.Content = append(mapping.Content, scalarNode(axis.Key), list)
	}
	return mapping, nil
}

// combinations returns every combination of the swept values, or one empty one.
func (s Sweep) combinations() ([]Settings, error) {
	points := []Settings{nil}
	for i, axis := range s {
		switch {
		case i == 2:
			return nil, axis.Place.Errorf("a sweep varies one or two things; for more, use benchrun tune")
		case i == 1 && axis.Key == s[0].Key:
			return nil, axis.Place.Errorf("%.80s is swept twice; give all its values at once", axis.Key)
		case slices.Contains([]string{"allocator", settings.AsyncEnable.Name(), settings.FairContinuous.Name()}, axis.Key):
			return nil, axis.Place.Errorf("%s is not swept; use --allocator sync,async", axis.Key)
		case axis.Key == "target":
			return nil, axis.Place.Errorf("targets are not swept; list them with --target")
		case len(points)*len(axis.Values) > MaxCells:
			return nil, TooManyCells()
		}
		var longer []Settings
		for _, point := range points {
			for _, value := range Distinct(axis.Values) {
				longer = append(longer, point.With(Setting{Key: axis.Key, Value: value, Place: axis.Place}))
			}
		}
		points = longer
	}
	return points, nil
}
