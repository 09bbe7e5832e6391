package hadoop

import (
	"fmt"

	"allocbench/allocator/cluster"
	"allocbench/internal/hadoop/daemon"
	"allocbench/internal/hadoop/yarn"
)

// topology names the nodes and racks of one session. All nodes share one port and differ in host.
type topology struct {
	port  uint16
	racks map[string]daemon.Rack // numbered in order of appearance, after the default one
}

func newTopology(port uint16) topology {
	return topology{port, map[string]daemon.Rack{"": 0, daemon.Rack(0).Path(): 0}}
}

// locate returns Hadoop's id for a node, and its rack.
func (t topology) locate(id cluster.NodeID, rackName string) (yarn.NodeID, daemon.Rack) {
	rack, known := t.racks[rackName]
	if !known {
		rack = daemon.Rack(len(t.racks) - 1)
		t.racks[rackName] = rack
	}
	return yarn.NodeID{Host: hostName(fmt.Sprintf("n%06d-r%d-", id, rack), t.port, uint32(id)), Port: t.port}, rack
}

// hostName completes prefix so that the node's NodeId.hashCode is hash. The schedulers iterate hash
// maps of nodes, and with a node's number as its hash they do so in the order that the model uses.
func hostName(prefix string, port uint16, hash uint32) string {
	// NodeId.hashCode is (seed*prime + host.hashCode)*prime + port, in 32 bits.
	const seed, prime, primeInverse = 8501, 493217, 1338891617
	const seedTimesPrime = seed * prime % (1 << 32)
	want := (hash-uint32(port))*primeInverse - seedTimesPrime
	// String.hashCode reads a text as a number in base 31, so seven letters can add any amount. With
	// only 26 letters a third of the amounts can be spelt, hence the salt.
	for salt := 0; ; salt++ {
		name := fmt.Appendf(nil, "%s%daaaaaaa", prefix, salt)
		missing := want - javaHash(string(name))
		for i := len(name) - 1; missing > 0 && missing%31 < 26; i-- {
			name[i] += byte(missing % 31)
			missing /= 31
		}
		if missing == 0 {
			return string(name)
		}
	}
}

func javaHash(ascii string) (hash uint32) {
	for i := range len(ascii) {
		hash = hash*31 + uint32(ascii[i])
	}
	return hash
}
