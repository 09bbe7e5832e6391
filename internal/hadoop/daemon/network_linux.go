package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Hadoop's ports trust any caller, so the process gets a network namespace that has only a loopback
// interface of its own. A Go program cannot enter a user namespace, but a socket stays in the network
// namespace where it was made. So a copy of this program runs inside, and hands out new sockets.

const (
	sharedVariable = "BENCHRUN_SHARED_LOOPBACK"
	helperName     = "benchrun-network"
	self           = "/proc/self/exe"
	helperFD       = 3
)

// network is the connection to the helper. A nil network is the machine's own.
type network struct {
	mutex  sync.Mutex
	helper *net.UnixConn
}

// startIsolated starts a command in a new network namespace. It may need to build the command twice.
func startIsolated(newCommand func() (*exec.Cmd, error)) (command *exec.Cmd, n *network, err error) {
	if os.Getenv(sharedVariable) == "1" {
		if command, err = newCommand(); err == nil {
			err = command.Start()
		}
		return command, nil, err
	}
	// Root needs no user namespace, and in one could not read jars that only another user can.
	for _, flags := range []uintptr{unix.CLONE_NEWNET, unix.CLONE_NEWNET | unix.CLONE_NEWUSER} {
		if command, err = newCommand(); err != nil {
			return nil, nil, err
		}
		if n, err = startInNamespace(command, flags); err == nil {
			return command, n, nil
		}
	}
	return nil, nil, fmt.Errorf("it needs a network namespace to keep other users out, and this machine gives none (%w); "+
		"allow user namespaces or, if you trust every user of this machine, set %s=1", err, sharedVariable)
}

func startInNamespace(command *exec.Cmd, flags uintptr) (*network, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), helperName), os.NewFile(uintptr(pair[1]), helperName)
	defer ours.Close()
	defer theirs.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	n := &network{helper: conn.(*net.UnixConn)}
	command.Path, command.Args, command.ExtraFiles = self, append([]string{helperName}, command.Args...), []*os.File{theirs}
	SetNamespaces(command, flags)
	if err = command.Start(); err == nil {
		theirs.Close()
		if _, err = n.receive(); err != nil { // the helper says whether it is ready
			_ = command.Process.Kill() // it may have ended already
			_ = command.Wait()
		}
	}
	if err != nil {
		n.close()
		return nil, err
	}
	return n, nil
}

// SetNamespaces makes a command, which must have a SysProcAttr, start in new namespaces. In a user
// namespace it is root.
func SetNamespaces(command *exec.Cmd, flags uintptr) {
	command.SysProcAttr.Cloneflags = flags
	if flags&unix.CLONE_NEWUSER != 0 {
		command.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		command.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
}

// receive reads one answer: a zero byte with any descriptors, or the text of an error.
func (n *network) receive() ([]int, error) {
	if err := n.helper.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		return nil, err
	}
	text, rights := make([]byte, 256), make([]byte, unix.CmsgSpace(4))
	length, rightsLength, _, _, err := n.helper.ReadMsgUnix(text, rights)
	switch {
	case err != nil:
		return nil, err
	case length == 0:
		return nil, io.EOF
	case text[0] != 0:
		return nil, errors.New(string(text[:length]))
	}
	messages, err := unix.ParseSocketControlMessage(rights[:rightsLength])
	if len(messages) == 0 {
		return nil, err
	}
	return unix.ParseUnixRights(&messages[0])
}

// control replaces a new IPv4 socket with one from inside the namespace.
func (n *network) control(_, _ string, socket syscall.RawConn) error {
	if n == nil {
		return nil
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if _, err := n.helper.Write([]byte{0}); err != nil {
		return err
	}
	inside, err := n.receive()
	if err != nil {
		return err
	}
	if len(inside) == 0 {
		return syscall.EMFILE // the kernel drops a descriptor for which we have no room
	}
	defer unix.Close(inside[0])
	controlErr := socket.Control(func(fd uintptr) { err = unix.Dup3(inside[0], int(fd), unix.O_CLOEXEC) })
	return errors.Join(controlErr, err)
}

func (n *network) close() {
	if n != nil {
		n.helper.Close()
	}
}

// init runs the helper, so that any program which imports this package can be its own.
func init() {
	if len(os.Args) == 0 || os.Args[0] != helperName {
		return
	}
	var err error
	if len(os.Args) > 1 {
		err = prepareAndExec(os.Args[1:])
	} else {
		err = serveSockets()
	}
	_, _ = unix.Write(helperFD, []byte(err.Error())) // nobody may be listening any more
	os.Exit(1)
}

// LoopbackUp brings up the loopback interface, which is down in a new network namespace.
func LoopbackUp() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, _ := unix.NewIfreq("lo") // it fails only on a long name
	request.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request); err != nil {
		return fmt.Errorf("bringing up lo: %w", err)
	}
	return nil
}

// prepareAndExec brings up the loopback interface, starts the server of sockets, and becomes the command.
func prepareAndExec(args []string) error {
	if err := LoopbackUp(); err != nil {
		return err
	}
	if _, err := syscall.ForkExec(self, []string{helperName}, &syscall.ProcAttr{Files: []uintptr{1, 1, 2, helperFD}}); err != nil {
		return err
	}
	unix.CloseOnExec(helperFD)
	return unix.Exec(args[0], args, os.Environ())
}

// serveSockets answers each message with a new socket, until the other end closes.
func serveSockets() error {
	message := []byte{0}
	_, err := unix.Write(helperFD, message)
	for err == nil {
		var length, socket int
		if length, err = unix.Read(helperFD, message); err != nil || length == 0 {
			return cmp.Or(err, io.EOF)
		}
		if socket, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0); err == nil {
			err = errors.Join(unix.Sendmsg(helperFD, message, unix.UnixRights(socket), nil, 0), unix.Close(socket))
		}
	}
	return err
}
