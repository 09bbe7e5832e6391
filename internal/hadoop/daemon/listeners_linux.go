package daemon

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"net/netip"
	"os"
	"strings"
)

// checkListeners asks the kernel whether every TCP socket that a process listens on is on loopback.
func checkListeners(pid int) error {
	root := fmt.Sprintf("/proc/%d/", pid)
	descriptors, err := os.ReadDir(root + "fd")
	if err != nil {
		return err
	}
	open := map[string]bool{}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(root + "fd/" + descriptor.Name()) // it may have been closed since
		open[target] = true
	}
	table, err := os.ReadFile(root + "net/tcp")
	if err != nil {
		return err
	}
	table6, _ := os.ReadFile(root + "net/tcp6") // absent without IPv6
	return checkSocketTable(string(table)+string(table6), open)
}

func checkSocketTable(table string, open map[string]bool) error {
	const listening = "0A"
	for line := range strings.Lines(table) {
		columns := strings.Fields(line)
		if len(columns) < 10 || columns[3] != listening || !open["socket:["+columns[9]+"]"] {
			continue
		}
		host, _, _ := strings.Cut(columns[1], ":")
		words, _ := hex.DecodeString(host)
		for i := 0; i+4 <= len(words); i += 4 {
			binary.NativeEndian.PutUint32(words[i:], binary.BigEndian.Uint32(words[i:]))
		}
		if address, _ := netip.AddrFromSlice(words); !address.IsLoopback() {
			return fmt.Errorf("it listens on %v, which is not loopback", address)
		}
	}
	return nil
}
