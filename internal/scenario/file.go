package scenario

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/internal/strictyaml"
)

// MaxFileSize is the largest scenario file that is read.
const MaxFileSize = 4 << 20

//go:embed builtin/*.yaml
var builtins embed.FS

// Default returns the scenario that runs when none is named.
func Default() *Scenario { return &Scenario{Format: Format, Name: "default"} }

// Builtins lists the names of the built-in scenarios, sorted.
func Builtins() []string {
	files, _ := builtins.ReadDir("builtin") // embedded, so it is there
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".yaml")
	}
	return names
}

// Builtin returns the file of a built-in scenario.
func Builtin(name string) ([]byte, error) {
	data, err := builtins.ReadFile("builtin/" + strings.ToLower(name) + ".yaml")
	if err != nil {
		return nil, input.Errorf("no built-in scenario is named %.80q; %s", name, settings.Hint(name, Builtins()))
	}
	return data, nil
}

// Load reads the built-in scenario of this name, or else the file at this path.
func Load(nameOrPath string) (*Scenario, error) {
	if data, err := Builtin(nameOrPath); err == nil {
		return Parse(nameOrPath, data)
	}
	if _, err := os.Stat(nameOrPath); errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(nameOrPath, `./\`) {
		return nil, input.Errorf("%.80q is neither a file nor a built-in scenario; %s", nameOrPath, settings.Hint(nameOrPath, Builtins()))
	}
	data, err := input.ReadFile(nameOrPath, MaxFileSize)
	if err != nil {
		return nil, err
	}
	return Parse(nameOrPath, data)
}

// Parse reads a scenario. Errors name path, and the files that it refers to are found beside path.
// What depends on more than one value is checked later, by [Scenario.Points] and package plan.
func Parse(path string, data []byte) (*Scenario, error) {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) {
		return nil, input.Place{File: path}.Errorf("this is XML, not a scenario; give Hadoop's files with --conf")
	}
	var s Scenario
	err := strictyaml.Decode(path, data, &s)
	switch {
	case s.Format > Format: // its other keys may well be unknown
		return nil, s.PlaceOf("format").Errorf("format %d is newer than this benchrun, which reads format %d; use a newer benchrun", s.Format, Format)
	case err != nil:
		return nil, err
	case s.Format != Format:
		return nil, s.PlaceOf("format").Errorf("a scenario starts with the line \"format: %d\"; add it", Format)
	}
	s.Name = cmp.Or(s.Name, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	s.anchor(filepath.Dir(path))
	for i := range s.Variants {
		s.Variants[i].anchor(filepath.Dir(path))
	}
	return &s, nil
}

// anchor makes the paths in a freshly read file relative to its folder.
func (c *Config) anchor(dir string) {
	paths := slices.Concat(c.Trace.paths(), c.History.paths(), []*string{&c.Snapshot})
	for i := range c.Conf {
		paths = append(paths, &c.Conf[i])
	}
	for _, path := range paths {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, *path)
		}
	}
}

// YAML writes the scenario as a file that [Parse] reads back.
func (s *Scenario) YAML() ([]byte, error) {
	file := *s
	file.Format = Format
	sweepsBusy := slices.ContainsFunc(s.Sweep, func(a Axis) bool { return a.Key == "busy" })
	if !s.MakesUpLoad() && !sweepsBusy && !slices.ContainsFunc(s.Variants, func(v Variant) bool { return v.MakesUpLoad() }) {
		file.SizedFor = Baseline{}
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(&file), encoder.Close())
	return out.Bytes(), err
}
