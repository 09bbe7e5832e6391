package scenario

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"allocbench/internal/input"
	"allocbench/internal/settings"
)

// Setting is one of YARN's, Spark's or benchrun's keys, with its value and where that was given.
type Setting = settings.Entry

// Settings is written in a file as a mapping, and keeps that order.
type Settings []Setting

// With returns the settings with one added or replaced.
func (s Settings) With(setting Setting) Settings { return append(s.Without(setting.Key), setting) }

// Without returns the settings less one key.
func (s Settings) Without(key string) Settings {
	return slices.DeleteFunc(slices.Clone(s), func(e Setting) bool { return e.Key == key })
}

// ApplyTo sets each in turn.
func (s Settings) ApplyTo(values *settings.Values) error {
	for _, e := range s {
		if err := values.Set(e.Key, e.Value, e.Place); err != nil {
			return err
		}
	}
	return nil
}

// AddEntry takes one pair of a YAML mapping. A list stands for Hadoop's comma-separated one.
func (s *Settings) AddEntry(key string, values []string, place input.Place) {
	value := strings.Join(values, ",")
	if len(values) > 1 && strings.Contains(values[0], "=") {
		value = "[" + value + "]" // YAML took the brackets of [memory=1024,vcores=1] for its own
	}
	*s = append(*s, Setting{Key: key, Value: input.WithoutCredentials(value), Place: place})
}

// MarshalYAML implements [yaml.Marshaler].
func (s Settings) MarshalYAML() (any, error) {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	last := map[string]int{}
	for i, e := range s {
		last[e.Key] = i
	}
	for i, e := range s {
		if last[e.Key] == i {
			mapping.Content = append(mapping.Content, scalarNode(e.Key), scalarNode(e.Value))
		}
	}
	return mapping, nil
}

// scalarNode writes text bare where YAML allows it, since all values are read back as text.
func scalarNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if tag := node.ShortTag(); tag == "!!null" || tag == "!!merge" || strings.ContainsAny(text, "\r\n") {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// MarshalJSON writes the keys and values, but not where they were given.
func (s Settings) MarshalJSON() ([]byte, error) {
	values := map[string]string{}
	for _, e := range s {
		values[e.Key] = e.Value
	}
	return json.Marshal(values)
}
