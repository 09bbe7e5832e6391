package hadoopconf

import (
	"fmt"
	"slices"

	"allocbench/internal/input"
	"allocbench/internal/settings"
)

// Report says what a load read, and what it passed over. It holds no values.
type Report struct {
	Files []File
	// Misspelt names keys that differ from a setting by a few letters, each with the one that was probably meant.
	Misspelt []settings.Warning
	// Warnings name whatever else has no effect although its writer probably meant it to.
	Warnings []settings.Warning
	// Unknown lists keys in a scheduling namespace that are neither declared nor near a declared one.
	Unknown []Key
}

// File is a file that was read.
type File struct {
	Path string `json:"path"`
	Form Form   `json:"form"`
}

// Form is the way in which a file is written.
type Form string

// The forms that [Load] reads.
const (
	HadoopXML       Form = "Hadoop XML"
	KeyValues       Form = "key=value text"
	EMR             Form = "EMR classifications"
	SchedulerConf   Form = "ResourceManager JSON"
	FairAllocations Form = "Fair Scheduler allocations"
	SparkDefaults   Form = "Spark defaults"
	SparkPools      Form = "Spark pools"
)

// Key is a key and where it stands.
type Key struct {
	Name  string      `json:"key"`
	Place input.Place `json:"place"`
}

func (r *Report) addFile(path string, form Form) {
	if file := (File{path, form}); !slices.Contains(r.Files, file) {
		r.Files = append(r.Files, file)
	}
}

func (r *Report) warn(at input.Place, format string, args ...any) {
	r.Warnings = append(r.Warnings, settings.Warning{Place: at, Text: fmt.Sprintf(format, args...)})
}

// DescribesYARN reports whether any file was the cluster's, as opposed to Spark's.
func (r *Report) DescribesYARN() bool {
	return slices.ContainsFunc(r.Files, func(f File) bool { return f.Form != SparkDefaults && f.Form != SparkPools })
}
