package ipc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"

	"allocbench/internal/hadoop/wire"
)

// Handler answers one call. It may run on several goroutines at once.
type Handler func(method string, request wire.Reader) (wire.Message, error)

// Server answers calls on a free loopback port.
type Server struct {
	handle  Handler
	port    uint16
	config  net.ListenConfig
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Serve starts a server.
func Serve(config net.ListenConfig, handle Handler) (*Server, error) {
	s := &Server{handle: handle, config: config}
	s.ctx, s.stop = context.WithCancel(context.Background())
	port, err := s.listen(Endpoint{}.Address())
	s.port = port
	return s, err
}

// ListenAlso answers on the same port of another loopback address.
func (s *Server) ListenAlso(address netip.Addr) error {
	_, err := s.listen(netip.AddrPortFrom(address, s.port))
	return err
}

func (s *Server) listen(address netip.AddrPort) (port uint16, err error) {
	if !address.Addr().IsLoopback() {
		return 0, fmt.Errorf("%v is not a loopback address", address.Addr())
	}
	listener, err := s.config.Listen(s.ctx, "tcp4", address.String())
	if err != nil {
		return 0, err
	}
	context.AfterFunc(s.ctx, func() { listener.Close() })
	s.running.Go(func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			s.running.Go(func() {
				defer socket.Close()
				defer context.AfterFunc(s.ctx, func() { socket.Close() })()
				serve(bufio.NewReader(socket), socket, s.handle)
			})
		}
	})
	return listener.Addr().(*net.TCPAddr).AddrPort().Port(), nil
}

// Port returns the port that s listens on.
func (s *Server) Port() uint16 { return s.port }

// Close drops every connection and waits for the handlers to return.
func (s *Server) Close() {
	s.stop()
	s.running.Wait()
}

// serve answers one client until it leaves or breaks the protocol.
func serve(r io.Reader, w io.Writer, handle Handler) {
	var greeting [len(preamble) + 1]byte
	if _, err := io.ReadFull(r, greeting[:]); err != nil || string(greeting[:len(preamble)]) != preamble {
		return
	}
	for {
		messages, err := readFrame(r)
		if err != nil {
			return
		}
		id := wire.Read(messages[0]).Sint(3)
		var body wire.Message
		switch {
		case id == callSASL: // told that it has succeeded, an insecure client falls back to simple authentication
			body = body.Int(2, saslSuccess)
		case id < 0: // the connection context, or a ping
			continue
		default:
			body, err = handle(wire.Read(messages[1]).Text(1), wire.Read(messages[2]))
		}
		if _, err := w.Write(replyFrame(int32(id), body, err)); err != nil {
			return
		}
	}
}

// replyFrame answers a call with body, or with an exception if err is set.
func replyFrame(id int32, body wire.Message, err error) []byte {
	header := wire.Message{}.Int(1, int64(uint32(id)))
	if err != nil {
		return appendFrame(nil, header.Int(2, statusError).Text(4, "java.io.IOException").Text(5, err.Error()))
	}
	return appendFrame(nil, header.Int(2, statusSuccess), body)
}
