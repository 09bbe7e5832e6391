package tune

import (
	"encoding/xml"
	"slices"
	"strings"

	"allocbench/bench"
	"allocbench/internal/doc"
	"allocbench/internal/settings"
)

// pasteBlocks writes changes as the lines of the files that they belong in. dimensions and changes
// correspond. Advice from the live target is about our allocator, so it is all given as flags.
func pasteBlocks(dimensions []dimension, changes []bench.Setting, live bool) (blocks []doc.Block) {
	var files []settings.File
	lines, restart := map[settings.File][]string{}, false
	for i, d := range dimensions {
		file := d.File
		if live || file == settings.FairAllocations {
			file = settings.Benchrun
		}
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
		lines[file] = append(lines[file], pasteLine(file, d.name, changes[i]))
		restart = restart || file.IsHadoopXML() && d.Startup
	}
	for _, file := range files {
		heading := doc.Textf("In %s:", file)
		if file == settings.Benchrun {
			heading = doc.Text("As flags of benchrun:")
		}
		blocks = append(blocks, heading, doc.Code(strings.Join(lines[file], "\n")))
	}
	switch {
	case restart:
		blocks = append(blocks, doc.Text("Then restart the ResourceManager, which reads some of these only when it starts."))
	case slices.ContainsFunc(files, settings.File.IsHadoopXML):
		blocks = append(blocks, doc.Text("Then run yarn rmadmin -refreshQueues."))
	}
	return blocks
}

func pasteLine(file settings.File, name string, change bench.Setting) string {
	switch {
	case file.IsHadoopXML():
		property, _ := xml.MarshalIndent(struct { // of two strings, so it cannot fail
			XMLName xml.Name `xml:"property"`
			Name    string   `xml:"name"`
			Value   string   `xml:"value"`
		}{Name: change.Key, Value: change.Value}, "", "  ")
		return string(property)
	case file == settings.SparkDefaults:
		return change.Key + " " + change.Value
	case name != change.Key:
		return doc.Command([]string{"--" + name, change.Value})
	}
	return doc.Command([]string{"--set", change.Key + "=" + change.Value})
}
