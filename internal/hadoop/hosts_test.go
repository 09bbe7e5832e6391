package hadoop

import (
	"regexp"
	"testing"

	"pgregory.net/rapid"

	"allocbench/allocator/cluster"
)

func TestNodeHashIsItsNumber(t *testing.T) {
	if got := javaHash("hello"); got != 99162322 {
		t.Fatalf(`"hello".hashCode() is %d`, got)
	}
	validHost := regexp.MustCompile(`^[a-z][a-z0-9-]{1,62}$`)
	rapid.Check(t, func(t *rapid.T) {
		id := cluster.NodeID(rapid.IntRange(0, 100_000).Draw(t, "node"))
		node, _ := newTopology(rapid.Uint16().Draw(t, "port")).locate(id, rapid.String().Draw(t, "rack"))
		hash := uint32(8501)
		hash = 493217*hash + javaHash(node.Host)
		hash = 493217*hash + uint32(node.Port)
		if hash != uint32(id) || !validHost.MatchString(node.Host) {
			t.Fatalf("%v has the hash %d", node, hash)
		}
	})
}
