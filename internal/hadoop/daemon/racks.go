package daemon

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
)

// Rack is a rack's number, from 0 to MaxRack. Hadoop finds a node's rack by its IP address, so each
// rack has a loopback address of its own.
type Rack int

// MaxRack is the last rack that the process knows.
const MaxRack Rack = 4095

// Address returns the address of every host in the rack.
func (r Rack) Address() netip.Addr {
	return netip.AddrFrom4([4]byte{127, 0, byte(r >> 7), 1 + byte(r&127)})
}

// Path returns the name by which asks refer to the rack.
func (r Rack) Path() string {
	if r == 0 {
		return "/default-rack"
	}
	return fmt.Sprintf("/rack%d", r)
}

func rackTable() (table []byte) {
	for rack := range MaxRack + 1 {
		table = fmt.Appendf(table, "%v %s\n", rack.Address(), rack.Path())
	}
	return table
}

// Resolve puts host in a rack until the next call. That is long enough to register a node: the
// ResourceManager then looks the name up, and remembers the answer for good. Listing all hosts at
// once would cost a scan of the list for each.
func (p *Process) Resolve(host string, rack Rack) error {
	file, err := os.OpenFile(filepath.Join(p.dir, hostsFile), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(fmt.Appendf(nil, "%-15v %-64s\n", rack.Address(), host), int64(len(p.ownHosts)))
	return errors.Join(err, file.Close())
}
