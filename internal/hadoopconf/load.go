// Package hadoopconf turns an operator's configuration files into settings. It reads them as Hadoop
// does, but keeps only scheduling keys, never consults the environment and never fetches anything.
package hadoopconf

import (
	"bytes"
	"io/fs"
	"os"

	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/internal/xmltree"
)

// maxTotalSize bounds all that one load reads, includes and repeats counted.
const maxTotalSize = 4 * xmltree.MaxSize

// Load reads files and directories in order, later ones over earlier ones, and adds their scheduling
// keys to into. What into already holds wins over the files, so that a flag can stand in for a value
// that a file has wrong. Its errors are [input.Error]s.
func Load(files *input.Files, paths []string, into *settings.Values) (*Report, error) {
	l := &loader{files: files, into: into, report: &Report{}, given: map[string]settings.Entry{}, properties: map[string]property{}}
	for _, entry := range into.Entries() {
		l.given[entry.Key] = entry
	}
	if err := into.Underlay(func() error { return l.load(paths) }); err != nil {
		return nil, err
	}
	return l.report, nil
}

type loader struct {
	files  *input.Files
	into   *settings.Values
	given  map[string]settings.Entry // what into held beforehand
	report *Report

	properties map[string]property
	order      []string // of properties' keys, by first appearance

	// allocations are read last, because they may name resource types that a later file declares.
	allocations []*xmltree.Element
	// missingAllocations is an allocation file that a directory called for but did not hold.
	missingAllocations string

	onlyMapReduce bool // while a directory's mapred-site.xml is read

	bytesRead int
	includes  int
	including []fs.FileInfo // the chain of includes being read
}

func (l *loader) load(paths []string) error {
	for _, path := range paths {
		if err := l.readPath(path); err != nil {
			return err
		}
	}
	if err := l.store(); err != nil {
		return err
	}
	l.warnOfOtherSources()
	return l.readAllocations()
}

func (l *loader) read(path string) ([]byte, error) {
	data, err := l.files.ReadFile(path, xmltree.MaxSize)
	if l.bytesRead += len(data); l.bytesRead > maxTotalSize {
		return nil, input.Place{File: path}.Errorf("the configuration is larger than the limit of %d MB in all", maxTotalSize>>20)
	}
	return data, err
}

func (l *loader) readPath(path string) error {
	if path == "" {
		return input.Errorf("a configuration path is empty; name a file or a directory")
	}
	info, err := os.Stat(path)
	if err != nil {
		return input.FileError(path, err)
	}
	if info.IsDir() {
		return l.readDirectory(path)
	}
	return l.readFile(path, "")
}

// readFile reads a file in whichever form its content shows. wanted is the form that YARN or Spark
// would take an <allocations> file to have, if something other than its name says so.
func (l *loader) readFile(path string, wanted Form) error {
	data, err := l.read(path)
	if err != nil {
		return err
	}
	switch content := bytes.TrimSpace(data); {
	case len(content) == 0 && isSparkDefaults(path, data):
		return l.readSparkDefaults(path, data)
	case len(content) == 0:
		return input.Place{File: path}.Errorf("the file is empty")
	case content[0] == '<':
		return l.readXML(path, data, wanted)
	case content[0] == '{' || content[0] == '[':
		return l.readJSON(path, data)
	}
	if err := knownUnreadForm(path, data); err != nil {
		return err
	}
	if isSparkDefaults(path, data) {
		return l.readSparkDefaults(path, data)
	}
	l.report.addFile(path, KeyValues)
	return l.readKeyValues(path, data)
}

func (l *loader) readXML(path string, data []byte, wanted Form) error {
	root, err := xmltree.Parse(path, data)
	switch {
	case err != nil && webPage.Match(data):
		return unreadForm(path, data)
	case err != nil:
		return err
	case root.Name == "allocations":
		return l.readAllocationsOrPools(root, wanted)
	case root.Name != "configuration" && root.Name != "property":
		return unreadForm(path, data)
	}
	l.report.addFile(path, HadoopXML)
	return l.readConfiguration(root)
}
