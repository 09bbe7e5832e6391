// Package reply reads saved replies of a ResourceManager's REST API, in the shapes of every release.
package reply

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"

	"github.com/tidwall/gjson"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/jsonfile"
)

// Limits on a reply. That of the applications takes about 4 KB for each.
const (
	maxSize       = 512 << 20
	maxAmount     = 1 << 36 // of any resource, in one figure
	maxQueueDepth = 100
)

// file is one saved reply, and the first fault that was found in it.
type file struct {
	path string
	data []byte
	err  error
}

// Find returns the path of the first of names that dir holds, or "".
func Find(dir string, names ...string) string {
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

func howToSave(endpoint string) string {
	return "curl --fail -H 'Accept: application/json' -o " + endpoint + ".json http://RM:8088/ws/v1/cluster/" + endpoint
}

// Open reads the saved reply of /ws/v1/cluster/ENDPOINT.
func Open(files *input.Files, dir, endpoint string) (Object, error) {
	path := Find(dir, endpoint+".json", endpoint+".json.gz", endpoint)
	if path == "" {
		return Object{}, input.Place{File: dir}.Errorf("holds no %s.json; save it with %s", endpoint, howToSave(endpoint))
	}
	data, err := files.ReadFile(path, maxSize)
	if err != nil {
		return Object{}, err
	}
	return Parse(path, endpoint, data)
}

// OpenLabels reads the saved reply of get-node-labels, which only some releases wrap.
func OpenLabels(files *input.Files, path string) (Object, error) {
	data, err := files.ReadFile(path, maxSize)
	if err != nil {
		return Object{}, err
	}
	top, err := jsonfile.Parse(path, data)
	if wrapped := top.Get("nodeLabelsInfo"); wrapped.Exists() {
		top = wrapped
	}
	if err == nil && !top.Get("nodeLabelInfo").Exists() && len(top.Map()) > 0 {
		err = input.Place{File: path}.Errorf("not the list of node labels; save it with %s", howToSave("get-node-labels"))
	}
	return (&file{path: path, data: data}).object(top), err
}

// Parse reads a reply that was saved at path.
func Parse(path, endpoint string, data []byte) (Object, error) {
	at := input.Place{File: path}
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return Object{}, at.Errorf("not JSON: perhaps XML, a login page or a standby's redirect; save it with %s -L", howToSave(endpoint))
	}
	top, err := jsonfile.Parse(path, data)
	if err != nil {
		return Object{}, err
	}
	wrapper := endpoint
	if endpoint == "info" {
		wrapper = "clusterInfo"
	}
	root := top.Get(wrapper)
	if !root.Exists() {
		return Object{}, at.Errorf("not the %s reply, which starts with %q; save it with %s", endpoint, wrapper, howToSave(endpoint))
	}
	return (&file{path: path, data: data}).object(root), nil
}

// Object is a JSON object of a reply, split into its fields once. Reading a field never fails: the
// first fault is kept for [Object.Err].
type Object struct {
	file   *file
	offset int
	fields map[string]gjson.Result
}

// Place returns the reply's file.
func (o Object) Place() input.Place { return input.Place{File: o.file.path} }

// Err returns the first fault found anywhere in the reply.
func (o Object) Err() error { return o.file.err }

// Fail reports a fault at the object's line.
func (o Object) Fail(format string, args ...any) {
	if f := o.file; f.err == nil {
		f.err = input.Place{File: f.path, Line: input.LineAt(f.data, int64(o.offset))}.Errorf(format, args...)
	}
}

func (f *file) object(value gjson.Result) Object {
	o := Object{f, value.Index, map[string]gjson.Result{}}
	if value.IsObject() {
		for key, field := range value.ForEach {
			o.fields[key.Str] = field
		}
	}
	return o
}

// Has reports whether a field is there and not null.
func (o Object) Has(name string) bool { return o.fields[name].Type != gjson.Null }

// Child returns a field that is an object.
func (o Object) Child(name string) Object { return o.file.object(o.fields[name]) }

// List returns a field that is a list of objects.
func (o Object) List(name string) []Object {
	items := jsonfile.List(o.fields[name])
	objects := make([]Object, len(items))
	for i, item := range items {
		objects[i] = o.file.object(item)
	}
	return objects
}

// Text returns a field as text.
func (o Object) Text(name string) string { return o.fields[name].String() }

// Texts returns a field that is a list of texts.
func (o Object) Texts(name string) []string {
	var texts []string
	for _, item := range jsonfile.List(o.fields[name]) {
		texts = append(texts, item.String())
	}
	return texts
}

// Field returns a field unchecked.
func (o Object) Field(name string) gjson.Result { return o.fields[name] }

// Require reports a fault unless the object has every one of names.
func (o Object) Require(names ...string) {
	for _, name := range names {
		if !o.Has(name) {
			o.Fail("an entry has no %q; save the reply again, unedited", name)
		}
	}
}

// Integer returns 0 for an absent field. Some releases put numbers in quotes.
func (o Object) Integer(name string) int64 {
	if !o.Has(name) {
		return 0
	}
	n, err := strconv.ParseInt(o.Text(name), 10, 64)
	if err != nil || n > maxAmount || n < -maxAmount {
		o.Child(name).Fail("%q must be a whole number, at most %d", name, int64(maxAmount))
		return 0
	}
	return n
}

// Amount is Integer, with the -1 that Hadoop writes for "none" as 0.
func (o Object) Amount(name string) int64 { return max(0, o.Integer(name)) }

// Resources reads a ResourceInfo. Extra resources that are not among extras are left out.
func (o Object) Resources(extras cluster.Extras) cluster.Resources {
	amounts := [cluster.Dimensions]int64{o.Amount("memory"), max(o.Amount("vCores"), o.Amount("virtualCores"))}
	for slot, name := range extras {
		for _, entry := range o.ResourceEntries() {
			if entry.Text("name") == name {
				amounts[2+slot] = entry.Amount("value")
			}
		}
	}
	return cluster.FromArray(amounts)
}

// ResourceEntries returns the entries of a ResourceInfo, one for each resource.
func (o Object) ResourceEntries() []Object {
	return o.Child("resourceInformations").List("resourceInformation")
}
