// Package sparkconf reads Spark's configuration files into settings. It keeps only the keys that
// bear on scheduling, since the same files hold passwords and addresses.
package sparkconf

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/magiconair/properties"

	"allocbench/internal/input"
	"allocbench/internal/settings"
)

// Limits on a spark-defaults.conf.
const (
	maxDefaultsSize = 4 << 20
	maxExpansions   = 20 // of ${...} in one value
)

var (
	reference = regexp.MustCompile(`\$\{(spark\.[^}\s]+)\}`)
	keyAtLine = regexp.MustCompile(`^[ \t\f]*(spark\.[^\s=:]+)`)
	// badEscape matches a \u without four hexadecimal digits, outside a comment.
	badEscape = regexp.MustCompile(`(?m)^[ \t\f]*[^#!\s](?:[^\\\n]|\\.)*\\u[0-9a-fA-F]{0,3}(?:[^0-9a-fA-F]|$)`)
)

// ReadDefaults reads a spark-defaults.conf, which has the syntax of Java properties.
func ReadDefaults(path string, data []byte, into *settings.Values) error {
	if len(data) > maxDefaultsSize {
		return input.Place{File: path}.Errorf("larger than the limit of %d MB for a spark-defaults.conf", maxDefaultsSize>>20)
	}
	if found := badEscape.FindIndex(data); found != nil {
		return input.Place{File: path, Line: input.LineAt(data, int64(found[0]))}.Errorf(
			`Spark refuses a \u that four hexadecimal digits do not follow; write a backslash as \\`)
	}
	// The library continues a line after a backslash only if LF alone follows.
	text := input.WithLF(data) + "\n"
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	file, err := loader.LoadBytes([]byte(text))
	if err != nil {
		return input.Place{File: path}.Errorf("not in the syntax of Java properties: %w", err)
	}
	lines, number := map[string]int{}, 0
	for line := range strings.Lines(text) {
		number++
		if key := keyAtLine.FindStringSubmatch(line); key != nil {
			lines[key[1]] = number
		}
	}
	return Apply(file.Map(), func(key string) input.Place { return input.Place{File: path, Line: lines[key]} }, into)
}

// Apply sets the scheduling keys among a set of Spark properties, and ignores the rest.
func Apply(all map[string]string, placeOf func(key string) input.Place, into *settings.Values) error {
	// Before Spark 2 the master's name gave the deploy mode.
	if master := strings.TrimSpace(all["spark.master"]); master == "yarn-client" || master == "yarn-cluster" {
		if err := into.Set(settings.SparkDeployMode.Name(), strings.TrimPrefix(master, "yarn-"), placeOf("spark.master")); err != nil {
			return err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if !isSchedulingKey(key) {
			continue
		}
		value, secret := expand(all[key], all)
		if secret != "" {
			return placeOf(key).Errorf("%s takes its value from %.100s, which is not a scheduling setting and may be secret; write the value in place", key, secret)
		}
		if err := into.Set(key, value, placeOf(key)); err != nil {
			return err
		}
	}
	return nil
}

// isSchedulingKey reports whether Spark reads key and benchrun knows it.
func isSchedulingKey(key string) bool {
	d, _, known := settings.Lookup(key)
	return known && d.File == settings.SparkDefaults && !strings.HasPrefix(key, "spark.pool.") // pools come only from their own file
}

// expand replaces references to other keys. What it cannot resolve stays as it is, as in Spark.
// It stops at a key whose value must not reach results, and returns that key.
func expand(value string, all map[string]string) (expanded, secret string) {
	for range maxExpansions {
		found := reference.FindStringSubmatch(value)
		if found == nil {
			break
		}
		other, set := all[found[1]]
		if !set {
			break
		}
		if !settings.MayBeShown(found[1], other) {
			return "", found[1]
		}
		value = strings.Replace(value, found[0], strings.TrimSpace(other), 1)
	}
	return value, ""
}
