package ipc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"net/netip"
	"regexp"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"allocbench/internal/hadoop/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func echo(method string, request wire.Reader) (wire.Message, error) {
	if method != "echo" {
		return nil, errors.New("no such method\n\tat Some.frame(Some.java:1)")
	}
	return wire.Message{}.Text(1, request.Text(1)), nil
}

func TestCallsSurviveAnException(t *testing.T) {
	server, err := Serve(net.ListenConfig{}, echo)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	conn, err := Dial(Endpoint{Port: server.Port(), Timeout: time.Minute}, "Echo", Identity{User: "alice"})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	remote, _ := errors.AsType[*RemoteError](conn.Call("shout", nil, nil))
	if remote == nil || *remote != (RemoteError{"IOException", "no such method"}) {
		t.Errorf("got %v", remote)
	}
	sent, got := strings.Repeat("x", 200_000), ""
	if err := conn.Call("echo", wire.Message{}.Text(1, sent), func(r wire.Reader) { got = r.Text(1) }); err != nil || got != sent {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
	if err := conn.Call("echo", wire.Message{}.Text(1, "a"), func(r wire.Reader) { r.Int(1) }); err == nil {
		t.Error("a field of the wrong type went unnoticed")
	}
	if err := server.ListenAlso(netip.Addr{}); err == nil || !strings.Contains(err.Error(), "not a loopback") {
		t.Errorf("listening on no particular address gave %v", err)
	}
}

// fake runs script on the first connection, after its preamble.
func fake(t *testing.T, timeout time.Duration, script func(net.Conn)) Endpoint {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		if socket, err := listener.Accept(); err == nil {
			defer socket.Close()
			_, _ = io.CopyN(io.Discard, socket, int64(len(preamble)+1))
			script(socket)
		}
	}()
	return Endpoint{Port: listener.Addr().(*net.TCPAddr).AddrPort().Port(), Timeout: timeout}
}

func success(id int32, body wire.Message) []byte { return replyFrame(id, body, nil) }

var badReplies = map[string][]byte{
	"where the limit is":       []byte("HTTP/1.1 400 Bad Request\r\n"),
	"0 bytes":                  {0, 0, 0, 0},
	"EOF":                      {7, 255, 255, 255, 1},
	"do not add up":            {0, 0, 0, 2, 9, 1},
	"it answers call 5, not 0": success(5, nil),
	"no body":                  appendFrame(nil, wire.Message{}.Int(2, statusSuccess)),
	"malformed message":        appendFrame(nil, wire.Message{0xFF}, nil),
}

func TestBadRepliesBreakTheConnection(t *testing.T) {
	for want, reply := range badReplies {
		conn, err := Dial(fake(t, time.Minute, func(socket net.Conn) {
			_, _ = readFrame(socket)
			_, _ = readFrame(socket)
			_, _ = socket.Write(reply)
		}), "Echo", Identity{User: "alice"})
		if err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if err := conn.Call("echo", nil, nil); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		conn.Close()
	}
}

func TestSilenceTimesOut(t *testing.T) {
	silent := fake(t, 200*time.Millisecond, func(socket net.Conn) { _, _ = io.Copy(io.Discard, socket) })
	conn, err := Dial(silent, "Echo", Identity{User: "alice"})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if err := conn.Call("echo", nil, nil); err == nil || !strings.HasPrefix(err.Error(), "echo: no answer within 200ms") {
		t.Errorf("got %v", err)
	}
}

func TestDigestMatchesTheExampleInRFC2831(t *testing.T) {
	d := digest{
		user: "chris", password: "secret", realm: "elwood.innosoft.com", uri: "imap/elwood.innosoft.com",
		nonce: "OA6MG9tEQGm2hh", clientNonce: "OA6MHXh6VqTrRk",
	}
	if client, server := d.proof("AUTHENTICATE"), d.proof(""); client != "d388dad90d4bbd760a152321f2143af7" || server != "ea40f60335c427b5527b84dbabcdfffd" {
		t.Errorf("got %s and %s", client, server)
	}
}

func challenge() wire.Message {
	offer := wire.Message{}.Text(1, "TOKEN").Text(2, "DIGEST-MD5").Text(3, "").Text(4, "default").Text(5, `realm="default",nonce="abc",qop="auth"`)
	return wire.Message{}.Int(2, saslNegotiate).Bytes(4, offer)
}

func TestServerMustKnowTheToken(t *testing.T) {
	for password, trusted := range map[string]bool{"cGFzcw==": true, "guess": false} {
		endpoint := fake(t, time.Minute, func(socket net.Conn) {
			_, _ = readFrame(socket)
			_, _ = socket.Write(success(callSASL, challenge()))
			messages, _ := readFrame(socket)
			nonce := regexp.MustCompile(`cnonce="(\w+)"`).FindStringSubmatch(wire.Read(messages[1]).Text(3))[1]
			d := digest{user: "aWQ=", password: password, realm: "default", uri: "/default", nonce: "abc", clientNonce: nonce}
			_, _ = socket.Write(success(callSASL, wire.Message{}.Int(2, saslSuccess).Text(3, "rspauth="+d.proof(""))))
			_, _ = readFrame(socket)
		})
		conn, err := Dial(endpoint, "Echo", Identity{Token: &Token{[]byte("id"), []byte("pass")}})
		if (err == nil) != trusted {
			t.Errorf("a server with the password %s gave %v", password, err)
		}
		if err == nil {
			conn.Close()
		}
	}
}

func FuzzFrames(f *testing.F) {
	f.Add(success(0, wire.Message{}.Text(1, "hello")))
	f.Add(appendFrame(nil, wire.Message{}.Sint(3, 1), wire.Message{}.Text(1, "echo"), wire.Message{}.Text(1, "hello")))
	for _, reply := range badReplies {
		f.Add(reply)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		serve(io.MultiReader(strings.NewReader(preamble+"\x00"), bytes.NewReader(data)), io.Discard, echo)
		messages, err := readFrame(bytes.NewReader(data))
		if err != nil {
			return
		}
		if body, err := parseReply(messages, 0); err == nil && !bytes.Contains(data, body) {
			t.Errorf("the body %q was never sent", body)
		}
	})
}

// sink is a socket that discards what is written to it.
type sink struct{ net.Conn }

func (sink) Write(data []byte) (int, error) { return len(data), nil }

// FuzzChallenge plays a server whose replies are fixed beforehand. The proof depends on the client's
// nonce, so none may be trusted.
func FuzzChallenge(f *testing.F) {
	f.Add([]byte(challenge()), []byte(wire.Message{}.Int(2, saslSuccess).Text(3, "rspauth=ea40f60335c427b5527b84dbabcdfffd")))
	f.Add([]byte(wire.Message{}.Int(2, saslSuccess)), []byte{})
	f.Fuzz(func(t *testing.T, offers, verdict []byte) {
		replies := append(success(callSASL, offers), success(callSASL, verdict)...)
		conn := &Conn{socket: sink{}, reader: bufio.NewReader(bytes.NewReader(replies))}
		if conn.authenticate(&Token{[]byte("id"), []byte("pass")}) == nil {
			t.Error("a server without the token was trusted")
		}
	})
}
