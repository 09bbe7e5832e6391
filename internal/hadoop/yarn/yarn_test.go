package yarn

import (
	"bytes"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"allocbench/internal/hadoop/ipc"
	"allocbench/internal/hadoop/wire"
)

var sample = Container{
	ID:      ContainerID{AttemptID{AppID{7, 1700000000000}, 1}, 42},
	Address: "n1:8041", Size: Resource{2048, 2, map[string]int64{"yarn.io/gpu": 1}},
	Priority: 3, RequestID: -1, Created: time.UnixMilli(1700000000123),
}

func sampleToken() wire.Message {
	size := sample.Size.encode().Bytes(3, wire.Message{}.Text(1, "vcores").Int(2, 2))
	return wire.Message{}.Bytes(1, wire.Message{}.Bytes(1, sample.ID.encode()).Text(2, sample.Address).Bytes(4, size).
		Bytes(8, encodePriority(sample.Priority)).Int(9, sample.Created.UnixMilli()).Int(15, sample.RequestID))
}

func sampleNews() wire.Message {
	return wire.Message{}.Bytes(3, wire.Message{}.Bytes(6, sampleToken())).
		Bytes(4, wire.Message{}.Bytes(1, sample.ID.encode()).Int(4, int64(ExitPreempted)))
}

// The second token's identifier has 200 bytes, so its length takes the long form.
var sampleCredentials = "HDTS\x00\x02" + "\x01a\x01b\x01c\x05OTHER\x00" +
	"\x00\x8f\xc8" + strings.Repeat("i", 200) + "\x02pw\x10YARN_AM_RM_TOKEN\x00"

func sampleStart() wire.Message {
	return wire.Message{}.Bytes(1, wire.Message{}.Text(2, sampleCredentials)).Bytes(2, sampleToken())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func endpoint(t testing.TB, server *ipc.Server) ipc.Endpoint {
	t.Cleanup(server.Close)
	return ipc.Endpoint{Port: server.Port(), Timeout: time.Minute}
}

func TestNews(t *testing.T) {
	r := wire.Read(sampleNews())
	if diff := cmp.Diff(AllocateResponse{Granted: []Container{sample}, Exited: []Exit{{sample.ID, ExitPreempted}}}, readAllocateResponse(r)); diff != "" || r.Err() != nil {
		t.Error(diff, r.Err())
	}
	r = wire.Read(wire.Message{}.Bytes(3, nil))
	if readAllocateResponse(r); r.Err() == nil {
		t.Error("a container without a token was accepted")
	}
}

func TestNodeEchoesRepliesUntilRefused(t *testing.T) {
	heard := make(chan string, 3)
	server, err := ipc.Serve(net.ListenConfig{}, func(method string, r wire.Reader) (wire.Message, error) {
		if method == "registerNodeManager" {
			return wire.Message{}.Text(1, "key1").Text(2, "node-key"), nil
		}
		id := r.Message(1).Int(2)
		heard <- fmt.Sprint(id, " ", r.Text(2), " ", r.Text(3), " healthy=", r.Message(1).Message(4).Int(1))
		if id == 0 {
			return wire.Message{}.Int(1, 1).Text(2, "key2").Bytes(5, sample.ID.encode()), nil
		}
		return wire.Message{}.Int(4, 2).Text(8, "Disallowed"), nil
	})
	must(t, err)
	tracker, err := DialTracker(endpoint(t, server), "alice")
	must(t, err)
	defer tracker.Close()
	node, err := tracker.Register(NodeID{"n1", 1}, Resource{MB: 1024, VCores: 1}, Status{})
	must(t, err)
	if stop, err := node.Heartbeat(Status{}); err != nil || len(stop) != 1 || stop[0] != sample.ID {
		t.Errorf("got %v, %v", stop, err)
	}
	if _, err := node.Heartbeat(Status{}); fmt.Sprint(err) != "node n1 was refused: Disallowed" {
		t.Errorf("got %v", err)
	}
	if got := <-heard + "; " + <-heard; got != "0 key1 node-key healthy=1; 1 key2 node-key healthy=1" {
		t.Errorf("the server heard %s", got)
	}
}

func TestNodesTakeALaunch(t *testing.T) {
	launches := make(chan Launch, 1)
	server, err := ServeNodes(net.ListenConfig{}, func(launch Launch) { launches <- launch })
	must(t, err)
	conn, err := ipc.Dial(endpoint(t, server), "ContainerManagement", ipc.Identity{User: "rm"})
	must(t, err)
	defer conn.Close()
	var started ContainerID
	must(t, conn.Call("startContainers", wire.Message{}.Bytes(1, sampleStart()), func(r wire.Reader) { started = readContainerID(r.Message(2)) }))
	want := Launch{sample, &ipc.Token{Identifier: bytes.Repeat([]byte("i"), 200), Password: []byte("pw")}}
	if diff := cmp.Diff(want, <-launches); diff != "" || started != sample.ID {
		t.Error(diff, started)
	}
}

func TestCutCredentialsAreRefused(t *testing.T) {
	for length := range len(sampleCredentials) {
		if token, err := masterToken([]byte(sampleCredentials[:length])); err == nil {
			t.Errorf("the first %d bytes gave %v", length, token)
		}
	}
}

func FuzzRecords(f *testing.F) {
	f.Add([]byte(sampleNews()))
	f.Add([]byte(sampleStart()))
	f.Add([]byte(sampleCredentials))
	f.Fuzz(func(t *testing.T, data []byte) {
		if news := readAllocateResponse(wire.Read(data)); len(news.Granted)+len(news.Exited) > len(data) {
			t.Errorf("%d bytes gave %v", len(data), news)
		}
		if launch, err := readLaunch(wire.Read(data)); err == nil && (launch.Token == nil || launch.Container.Address == "") {
			t.Errorf("accepted %v", launch)
		}
		if token, err := masterToken(data); err == nil && !bytes.Contains(data, token.Password) {
			t.Errorf("the password %q was never sent", token.Password)
		}
	})
}

// FuzzReplies gives every call that reads its reply the same bytes.
func FuzzReplies(f *testing.F) {
	queue := wire.Message{}.Bytes(6, wire.Message{}.Text(15, "root.a").Bytes(6, wire.Message{}.Text(15, "root.a.b")))
	report := wire.Message{}.Text(3, "root.a").Bytes(14, wire.Message{}.Int(2, 1).Bytes(4, sample.Size.encode())).Bytes(19, sampleToken())
	for _, seed := range []wire.Message{
		sampleNews(), wire.Message{}.Bytes(1, queue), wire.Message{}.Bytes(1, report), wire.Message{}.Int(1, 1).Bytes(5, sample.ID.encode()),
	} {
		f.Add([]byte(seed))
	}
	var reply atomic.Pointer[[]byte]
	server, err := ipc.Serve(net.ListenConfig{}, func(string, wire.Reader) (wire.Message, error) { return *reply.Load(), nil })
	must(f, err)
	conn, err := ipc.Dial(endpoint(f, server), "Any", ipc.Identity{User: "alice"})
	must(f, err)
	f.Cleanup(func() { conn.Close() })
	client, tracker := Client{conn}, Tracker{conn}
	f.Fuzz(func(t *testing.T, data []byte) {
		reply.Store(new(bytes.Clone(data)))
		_, _ = client.Submit(Submission{})
		_, _ = client.Scheduled(sample.ID.Attempt)
		_, _ = tracker.Register(NodeID{}, Resource{}, Status{})
		_, _ = (&Master{Conn: conn}).Allocate(nil, nil)
		report, _ := client.Report(sample.ID.Attempt.App)
		illnesses, _ := client.HealthReports()
		queues, _ := client.Queues()
		stop, _ := (&Node{tracker: tracker}).Heartbeat(Status{})
		if report.Containers < 0 || max(len(illnesses), len(queues), len(stop)) > len(data) {
			t.Errorf("%d bytes gave %v, %q, %q and %v", len(data), report, illnesses, queues, stop)
		}
		if err := conn.Call("any", nil, nil); err != nil {
			t.Errorf("a reply that was framed well broke the connection: %v", err)
		}
	})
}
