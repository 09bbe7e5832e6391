package trace

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
)

// Nodes is the cluster that a node file or a trace describes. Hosts and racks are renumbered in the
// order in which they appear, so that their names reach no result.
type Nodes struct {
	// Specs has zero memory or vcores where the file gives none.
	Specs  []cluster.NodeSpec
	Extras cluster.Extras
	// NonExclusive lists the labels that are written with exclusive=false.
	NonExclusive []string
	Notes        []string

	byHost map[host]cluster.NodeID
	byName map[string]cluster.NodeID // the first of that name
	racks  map[string]string
}

// host identifies a node. As in SLS, nodes in different racks may have the same name.
type host struct{ rack, name string }

func newHost(rack, name string) host {
	return host{strings.ToLower(strings.Trim(rack, "/")), strings.ToLower(name)}
}

// splitHost splits /switch/rack/host.
func splitHost(path string) host {
	cut := strings.LastIndexByte(path, '/')
	return newHost(path[:max(0, cut)], path[cut+1:])
}

// find falls back on the name alone, which is all of a preference that YARN sees.
func (n *Nodes) find(h host) (cluster.NodeID, bool) {
	id, ok := n.byHost[h]
	if !ok {
		id, ok = n.byName[h.name]
	}
	return id, ok
}

func newNodes() *Nodes {
	return &Nodes{byHost: map[host]cluster.NodeID{}, byName: map[string]cluster.NodeID{}, racks: map[string]string{}}
}

// ReadNodes reads an SLS node file. Extras are the named resources that the cluster has already.
func ReadNodes(files *input.Files, path string, extras cluster.Extras) (*Nodes, error) {
	text, err := files.Copy(path)
	if err != nil {
		return nil, err
	}
	records, err := openRecords(text, io.Discard)
	if err != nil {
		return nil, err
	}
	nodes, f := newNodes(), fields{extras: slices.Clone(extras)}
	for {
		record, err := records.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if f.rack(nodes, record); f.fault != nil {
			return nil, records.errorAt(f.offset, f.fault)
		}
	}
	if len(nodes.Specs) == 0 {
		return nil, input.Place{File: path}.Errorf("lists no nodes")
	}
	nodes.Extras, nodes.Notes = f.extras, f.notes
	return nodes, nil
}

func (f *fields) rack(nodes *Nodes, record gjson.Result) {
	var rack string
	var list field
	for v := range f.members(record, "a rack") {
		switch v.key {
		case "rack":
			rack = f.name(v)
		case "nodes":
			list = v
		default:
			f.ignore(v)
		}
	}
	if !list.Exists() {
		f.fail(record, `not an SLS node file, whose records look like {"rack": "r1", "nodes": [{"node": "n1"}]}`)
		return
	}
	for item := range f.items(list) {
		name, spec := f.node(nodes, item)
		if name == "" {
			f.note("an entry with no node name counts as a node, as in SLS")
		}
		if !f.addNode(nodes, item, newHost(rack, name), spec) {
			f.fail(item, "this node is listed twice; give each node of a rack a name of its own")
		}
	}
}

func (f *fields) node(nodes *Nodes, item gjson.Result) (name string, spec cluster.NodeSpec) {
	for v := range f.members(item, "a node") {
		switch v.key {
		case "node":
			name = f.name(v)
		case "labels":
			first, rest, _ := strings.Cut(f.name(v), ",")
			label, options, _ := strings.Cut(first, "(")
			if spec.Label = strings.TrimSpace(label); strings.TrimSpace(rest) != "" {
				f.note("a node is in one partition, so only its first label counts")
			}
			if strings.Contains(strings.ToLower(options), "false") && !slices.Contains(nodes.NonExclusive, spec.Label) {
				nodes.NonExclusive = append(nodes.NonExclusive, spec.Label)
			}
		case "memory-mb", "vcores":
			f.resource(&spec.Size, v.key, v)
		default:
			// Hadoop reads only declared resource types, whose names usually have a namespace.
			known := slices.Contains(f.extras, v.spelt)
			if !known && !strings.Contains(v.key, "/") {
				f.ignore(v)
				continue
			}
			if !known {
				f.extras = append(f.extras, strings.Clone(v.spelt))
			}
			if len(f.extras) > cluster.MaxExtras {
				f.fail(v.Result, "a cluster can have at most %d resources beside memory and vcores", cluster.MaxExtras)
			}
			f.resource(&spec.Size, v.spelt, v)
		}
	}
	return name, spec
}

// addNode adds a node unless it is there already, and reports whether it did.
func (f *fields) addNode(nodes *Nodes, at gjson.Result, h host, spec cluster.NodeSpec) bool {
	if _, listed := nodes.byHost[h]; listed {
		return false
	}
	if len(nodes.Specs) == MaxNodes {
		f.fail(at, "more than the limit of %d nodes", MaxNodes)
		return false
	}
	if nodes.racks[h.rack] == "" {
		nodes.racks[h.rack] = "rack" + strconv.Itoa(len(nodes.racks)+1)
	}
	spec.Rack = nodes.racks[h.rack]
	id := cluster.NodeID(len(nodes.Specs))
	if _, named := nodes.byName[h.name]; !named {
		nodes.byName[h.name] = id
	}
	nodes.byHost[h], nodes.Specs = id, append(nodes.Specs, spec)
	return true
}
