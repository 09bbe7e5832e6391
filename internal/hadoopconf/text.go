package hadoopconf

import (
	"iter"
	"path/filepath"
	"regexp"
	"strings"

	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/internal/sparkconf"
)

// isSparkDefaults tells spark-defaults.conf, under any name, from other keys written as text.
func isSparkDefaults(path string, data []byte) bool {
	if filepath.Base(path) == string(settings.SparkDefaults) {
		return true
	}
	spark := false
	for _, line := range contentLines(data) {
		switch namespace, _, _ := strings.Cut(line, "."); namespace {
		case "yarn", "fair", "benchrun":
			return false
		case "spark":
			spark = true
		}
	}
	return spark
}

func (l *loader) readSparkDefaults(path string, data []byte) error {
	l.report.addFile(path, SparkDefaults)
	if err := sparkconf.ReadDefaults(path, data, l.into); err != nil {
		return err
	}
	// Properties are stored last, and those of earlier files must not undo this one.
	for _, entry := range l.into.Entries() {
		if _, earlier := l.properties[entry.Key]; earlier && entry.Place.File == path {
			l.properties[entry.Key] = property{key: entry.Key}
		}
	}
	return nil
}

var keyShape = regexp.MustCompile(`^[^\s=]+$`)

// readKeyValues reads key=value lines, as Ambari shows them. These are not Java properties: Ambari
// keeps the spaces after "=", and in an ACL they mean "no users".
func (l *loader) readKeyValues(path string, data []byte) error {
	for number, line := range contentLines(data) {
		at := input.Place{File: path, Line: number}
		padded, value, found := strings.Cut(line, "=")
		key := strings.TrimSpace(padded)
		if !found || !keyShape.MatchString(key) {
			return at.Errorf("expected key=value; --conf reads %s", formsRead)
		}
		if key != padded {
			value = strings.TrimPrefix(value, " ") // the line is written "key = value"
		}
		l.add(property{key: key, value: value, place: at})
	}
	return nil
}

// contentLines yields the lines that are neither blank nor comments, with their numbers and without
// their indentation and line ends.
func contentLines(data []byte) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.SplitSeq(input.WithLF(data), "\n") {
			number++
			line = strings.TrimLeft(line, " \t")
			if strings.TrimSpace(line) == "" || line[0] == '#' || line[0] == '!' {
				continue
			}
			if !yield(number, line) {
				return
			}
		}
	}
}
