package snapshot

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

// Limits on a snapshot. The apps reply takes about 4 KB an application.
const (
	maxReplySize  = 512 << 20
	maxContainers = 5_000_000
	maxAmount     = 1 << 36 // of any resource, in one figure
	maxQueueDepth = 100
)

// reply is one saved answer of the REST API. Reading a field never fails; the first fault is kept
// in err, to be checked once a part has been read.
type reply struct {
	path string
	data []byte
	root gjson.Result
	err  error
}

// find returns the path of the first of names that dir holds, or "".
func find(dir string, names ...string) string {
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

// openReply reads the saved reply of /ws/v1/cluster/ENDPOINT.
func openReply(dir, endpoint string) (*reply, error) {
	path := find(dir, endpoint+".json", endpoint)
	if path == "" {
		return nil, input.Place{File: dir}.Errorf("holds no %s.json; save it with %s", endpoint, howToSave(endpoint))
	}
	data, err := input.ReadFile(path, maxReplySize)
	if err != nil {
		return nil, err
	}
	return parseReply(path, endpoint, data)
}

func parseReply(path, endpoint string, data []byte) (*reply, error) {
	at := input.Place{File: path}
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return nil, at.Errorf("not JSON: perhaps XML, a login page or a standby's redirect; save it with %s -L", howToSave(endpoint))
	}
	top, err := jsonfile.Parse(path, data)
	if err != nil {
		return nil, err
	}
	wrapper := endpoint
	if endpoint == "info" {
		wrapper = "clusterInfo"
	}
	root := top.Get(wrapper)
	if !root.Exists() {
		return nil, at.Errorf("not the %s reply, which starts with %q; save it with %s", endpoint, wrapper, howToSave(endpoint))
	}
	return &reply{path: path, data: data, root: root}, nil
}

func (r *reply) fail(near gjson.Result, format string, args ...any) {
	if r.err == nil {
		r.err = input.Place{File: r.path, Line: input.LineAt(r.data, int64(near.Index))}.Errorf(format, args...)
	}
}

// object is a JSON object, split into its fields once.
type object struct {
	reply  *reply
	self   gjson.Result
	fields map[string]gjson.Result
}

func (r *reply) object(value gjson.Result) object {
	o := object{r, value, map[string]gjson.Result{}}
	if value.IsObject() {
		for key, field := range value.ForEach {
			o.fields[key.Str] = field
		}
	}
	return o
}

func (o object) has(name string) bool { return o.fields[name].Type != gjson.Null }

func (o object) child(name string) object { return o.reply.object(o.fields[name]) }

func (o object) list(name string) []object {
	items := jsonfile.List(o.fields[name])
	objects := make([]object, len(items))
	for i, item := range items {
		objects[i] = o.reply.object(item)
	}
	return objects
}

func (o object) text(name string) string { return o.fields[name].String() }

func (o object) texts(name string) []string {
	var texts []string
	for _, item := range jsonfile.List(o.fields[name]) {
		texts = append(texts, item.String())
	}
	return texts
}

func (o object) flag(name string) bool { return o.fields[name].Bool() }

// require reports a fault unless the object has every one of names.
func (o object) require(names ...string) {
	for _, name := range names {
		if !o.has(name) {
			o.reply.fail(o.self, "an entry has no %q; save the reply again, unedited", name)
		}
	}
}

// integer returns 0 for an absent field. Some releases put numbers in quotes.
func (o object) integer(name string) int64 {
	if !o.has(name) {
		return 0
	}
	n, err := strconv.ParseInt(o.text(name), 10, 64)
	if err != nil || n > maxAmount || n < -maxAmount {
		o.reply.fail(o.fields[name], "%q must be a whole number, at most %d", name, int64(maxAmount))
		return 0
	}
	return n
}

// amount is integer, with the -1 that Hadoop writes for "none" as 0.
func (o object) amount(name string) int64 { return max(0, o.integer(name)) }

// resources reads a ResourceInfo. Extra resources that are not among extras are left out.
func (o object) resources(extras cluster.Extras) cluster.Resources {
	amounts := [cluster.Dimensions]int64{o.amount("memory"), max(o.amount("vCores"), o.amount("virtualCores"))}
	for slot, name := range extras {
		for _, entry := range o.resourceEntries() {
			if entry.text("name") == name {
				amounts[2+slot] = entry.amount("value")
			}
		}
	}
	return cluster.FromArray(amounts)
}

func (o object) resourceEntries() []object {
	return o.child("resourceInformations").list("resourceInformation")
}
