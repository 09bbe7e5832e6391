package hadoopconf

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"allocbench/internal/input"
	"allocbench/internal/jsonfile"
)

// emrClassifications are the ones that hold scheduling keys, in the order in which Hadoop layers their files.
var emrClassifications = []string{"core-site", "yarn-site", "resource-types", "capacity-scheduler", "mapred-site", "spark-defaults"}

// readJSON reads EMR's classifications, or a ResourceManager's reply to scheduler-conf or /conf.
func (l *loader) readJSON(path string, data []byte) error {
	root, err := jsonfile.Parse(path, data)
	if err != nil {
		return err
	}
	file := newJSONLines(path, data)
	if list := firstOf(root, "property", "configuration.property", "properties"); list.IsArray() || list.Get("name").Exists() {
		l.report.addFile(path, SchedulerConf)
		return l.readPropertyList(file, list)
	}
	list := firstOf(root, "Configurations", "Cluster.Configurations", "configurations")
	if !list.Exists() {
		list = root
	}
	if items := jsonfile.List(list); len(items) > 0 && firstOf(items[0], "Classification", "classification").Exists() {
		l.report.addFile(path, EMR)
		return l.readClassifications(file, items)
	}
	return unreadForm(path, data)
}

func (l *loader) readPropertyList(file jsonLines, list gjson.Result) error {
	for _, item := range jsonfile.List(list) {
		name := firstOf(item, "name", "key")
		if name.Type != gjson.String {
			return file.place(item).Errorf(`this property has no "name"`)
		}
		l.add(property{
			key: strings.TrimSpace(name.Str), value: scalar(item.Get("value")), place: file.place(name),
			final: item.Get("isFinal").Bool(), shipped: strings.HasSuffix(item.Get("resource").Str, "-default.xml"),
		})
	}
	return nil
}

func (l *loader) readClassifications(file jsonLines, items []gjson.Result) error {
	byName := map[string][]gjson.Result{}
	for _, item := range items {
		name := firstOf(item, "Classification", "classification")
		if name.Type != gjson.String {
			return file.place(item).Errorf(`this entry has no "Classification"`)
		}
		properties := firstOf(item, "Properties", "properties", "ConfigurationProperties")
		if slices.Contains(emrClassifications, name.Str) && !properties.IsObject() {
			return file.place(name).Errorf(`%s needs "Properties", an object of keys and values`, name.Str)
		}
		byName[name.Str] = append(byName[name.Str], properties)
	}
	for _, name := range emrClassifications {
		for _, properties := range byName[name] {
			for key, value := range properties.ForEach {
				l.add(property{key: strings.TrimSpace(key.Str), value: scalar(value), place: file.place(key)})
			}
		}
	}
	l.report.warn(input.Place{File: file.path},
		"classifications only override what EMR generates, such as node sizes; for the rest, pass the primary node's /etc/hadoop/conf")
	return nil
}

func firstOf(object gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if found := object.Get(path); found.Exists() {
			return found
		}
	}
	return gjson.Result{}
}

// scalar returns a value as it was written, so that 1.0 does not become 1.
func scalar(value gjson.Result) string {
	if value.Type == gjson.Number {
		return value.Raw
	}
	return value.String()
}

// jsonLines finds the line of a value without counting from the top each time.
type jsonLines struct {
	path     string
	newlines []int
}

func newJSONLines(path string, data []byte) jsonLines {
	file := jsonLines{path: path}
	offset := 0
	for line := range bytes.Lines(data) {
		offset += len(line)
		file.newlines = append(file.newlines, offset-1)
	}
	return file
}

func (f jsonLines) place(value gjson.Result) input.Place {
	before, _ := slices.BinarySearch(f.newlines, value.Index)
	return input.Place{File: f.path, Line: before + 1}
}
