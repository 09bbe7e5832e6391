package daemon

import (
	"net"
	"os"
	"testing"
)

func TestOnlyLoopbackListenersPass(t *testing.T) {
	row := func(address, state, inode string) string {
		return "0: " + address + ":1F90 00000000:0000 " + state + " 0:0 00:0 0 0 0 " + inode + " 1\n"
	}
	open := map[string]bool{"socket:[5]": true}
	// 127.0.0.127 reads the same in either byte order.
	must(t, checkSocketTable(row("7F00007F", "0A", "5")+row("00000000", "0A", "6")+row("00000000", "01", "5"), open))
	wantError(t, checkSocketTable(row("00000000", "0A", "5"), open), "listens on 0.0.0.0")
	wantError(t, checkSocketTable(row("00000000000000000000000000000000", "0A", "5"), open), "listens on ::")

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	must(t, checkListeners(os.Getpid()))
}
