package ipc

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"allocbench/internal/hadoop/wire"
)

// Endpoint is a service on this machine. It has no host, so no caller can reach another machine.
type Endpoint struct {
	Port uint16
	// Timeout bounds connecting, and then each call.
	Timeout time.Duration
	// Control, if set, prepares each socket as [net.Dialer.Control] does.
	Control func(network, address string, socket syscall.RawConn) error
}

// Address returns the loopback address of the service.
func (e Endpoint) Address() netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), e.Port)
}

// Connect opens a TCP connection to the service.
func (e Endpoint) Connect() (net.Conn, error) {
	return (&net.Dialer{Timeout: e.Timeout, Control: e.Control}).Dial("tcp4", e.Address().String())
}

// Identity is who calls: the holder of Token if there is one, and otherwise User.
type Identity struct {
	User  string
	Token *Token
}

// RemoteError is an exception that the server threw.
type RemoteError struct {
	Class   string // without its package
	Message string // without the stack trace
}

func (e *RemoteError) Error() string { return e.Class + ": " + e.Message }

// Conn is a connection to one protocol. Any goroutine may use it; calls take turns. After any error
// but a RemoteError the stream cannot be trusted, and every later call fails in the same way.
type Conn struct {
	socket   net.Conn
	protocol string
	timeout  time.Duration
	clientID [16]byte

	mutex  sync.Mutex
	reader *bufio.Reader
	buffer []byte
	next   int32
	broken error
}

// Dial connects to a protocol, named by its Java interface.
func Dial(endpoint Endpoint, protocol string, who Identity) (*Conn, error) {
	socket, err := endpoint.Connect()
	if err != nil {
		return nil, err
	}
	c := &Conn{socket: socket, protocol: protocol, timeout: endpoint.Timeout, reader: bufio.NewReader(socket)}
	rand.Read(c.clientID[:])
	if err := c.greet(who); err != nil {
		socket.Close()
		return nil, c.describe("connecting", err)
	}
	return c, nil
}

func (c *Conn) greet(who Identity) error {
	if err := c.socket.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return err
	}
	auth, user := byte(authSimple), wire.Message{}.Text(1, who.User)
	if who.Token != nil {
		auth, user = authSASL, nil // the token names the user
	}
	if _, err := c.socket.Write(append([]byte(preamble), auth)); err != nil {
		return err
	}
	if who.Token != nil {
		if err := c.authenticate(who.Token); err != nil {
			return err
		}
	}
	return c.send(callContext, wire.Message{}.Bytes(2, user).Text(3, c.protocol))
}

// Close ends the connection, and any call that is waiting on it.
func (c *Conn) Close() error { return c.socket.Close() }

// Call invokes a method. It passes the reply to read, which may be nil, and fails if read met a
// malformed field.
func (c *Conn) Call(method string, request wire.Message, read func(wire.Reader)) error {
	body, err := c.exchange(method, request)
	if err == nil && read != nil {
		reply := wire.Read(body)
		read(reply)
		err = reply.Err()
	}
	return c.describe(method, err)
}

func (c *Conn) exchange(method string, request wire.Message) (body []byte, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.broken != nil {
		return nil, c.broken
	}
	id := c.next
	c.next = (id + 1) & math.MaxInt32
	if err = c.socket.SetDeadline(time.Now().Add(c.timeout)); err == nil {
		err = c.send(id, wire.Message{}.Text(1, method).Text(2, c.protocol).Int(3, 1), request)
	}
	if err == nil {
		body, err = c.receive(id)
	}
	if _, remote := errors.AsType[*RemoteError](err); !remote {
		c.broken = err
	}
	return body, err
}

func (c *Conn) send(id int32, messages ...wire.Message) error {
	const protobufKind, finalPacket = 2, 0
	header := wire.Message{}.Int(1, protobufKind).Int(2, finalPacket).Sint(3, int64(id)).Bytes(4, c.clientID[:])
	c.buffer = appendFrame(c.buffer[:0], append([]wire.Message{header}, messages...)...)
	_, err := c.socket.Write(c.buffer)
	return err
}

func (c *Conn) receive(id int32) ([]byte, error) {
	messages, err := readFrame(c.reader)
	if err != nil {
		return nil, err
	}
	return parseReply(messages, id)
}

func parseReply(messages frame, id int32) ([]byte, error) {
	header := wire.Read(messages[0])
	answered, status := int32(header.Int(1)), header.Int(2)
	class, text := header.Text(4), header.Text(5)
	switch {
	case header.Err() != nil:
		return nil, header.Err()
	case status != statusSuccess: // a fatal error may carry no call's id
		text, _, _ = strings.Cut(text, "\n\tat ")
		return nil, &RemoteError{class[strings.LastIndexAny(class, ".$")+1:], strings.TrimSpace(text)}
	case answered != id:
		return nil, fmt.Errorf("malformed reply: it answers call %d, not %d", answered, id)
	case messages[1] == nil:
		return nil, errors.New("malformed reply: it has no body")
	}
	return messages[1], nil
}

func (c *Conn) describe(action string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("%s: no answer within %v: %w", action, c.timeout, os.ErrDeadlineExceeded)
	}
	return fmt.Errorf("%s: %w", action, err)
}
