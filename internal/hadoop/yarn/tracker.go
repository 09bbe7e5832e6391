package yarn

import (
	"fmt"

	"allocbench/internal/hadoop/ipc"
	"allocbench/internal/hadoop/wire"
)

// Tracker is the connection over which any number of nodes register and heartbeat.
type Tracker struct{ *ipc.Conn }

// DialTracker connects as user.
func DialTracker(endpoint ipc.Endpoint, user string) (Tracker, error) {
	conn, err := ipc.Dial(endpoint, protocolPackage+"server.api.ResourceTrackerPB", ipc.Identity{User: user})
	return Tracker{conn}, err
}

// Node is a registered node. One goroutine uses it.
type Node struct {
	ID NodeID

	tracker               Tracker
	responseID            int64
	containerKey, nodeKey []byte // echoed, or heartbeats fail while the keys roll over
}

// Status is what a node says of itself.
type Status struct {
	Running      []ContainerID // all of them: one that is left out is taken to be lost
	Exited       []Exit
	HealthReport string // if set, the node is unhealthy and the scheduler does not see it
}

// Register adds a node. The scheduler learns of it a little later.
func (t Tracker) Register(id NodeID, size Resource, status Status) (*Node, error) {
	n := &Node{ID: id, tracker: t}
	request := wire.Message{}.Bytes(1, id.encode()).Int(3, int64(id.Port)).Bytes(4, size.encode()).
		Text(5, "benchrun").Bytes(12, n.encode(status))
	var refusal error
	err := t.Call("registerNodeManager", request, func(r wire.Reader) {
		n.containerKey, n.nodeKey = r.Bytes(1), r.Bytes(2)
		refusal = n.refusal(r.Int(3), r.Text(5))
	})
	if err != nil {
		return nil, err
	}
	return n, refusal
}

// Heartbeat reports the node's status and returns the containers that it must stop. The scheduler
// handles it a little later.
func (n *Node) Heartbeat(status Status) (stop []ContainerID, err error) {
	request := wire.Message{}.Bytes(1, n.encode(status)).Bytes(2, n.containerKey).Bytes(3, n.nodeKey)
	var refusal error
	err = n.tracker.Call("nodeHeartbeat", request, func(r wire.Reader) {
		n.responseID = r.Int(1)
		if key := r.Bytes(2); key != nil {
			n.containerKey = key
		}
		if key := r.Bytes(3); key != nil {
			n.nodeKey = key
		}
		refusal = n.refusal(r.Int(4), r.Text(8))
		for id := range r.Messages(5) {
			stop = append(stop, readContainerID(id))
		}
	})
	if err != nil {
		return nil, err
	}
	return stop, refusal
}

// Unregister takes the node out of the cluster, which ends its containers.
func (n *Node) Unregister() error {
	return n.tracker.Call("unRegisterNodeManager", wire.Message{}.Bytes(1, n.ID.encode()), nil)
}

func (n *Node) encode(status Status) wire.Message {
	const running, complete = 2, 3
	m := wire.Message{}.Bytes(1, n.ID.encode()).Int(2, n.responseID)
	for _, id := range status.Running {
		m = m.Bytes(3, wire.Message{}.Bytes(1, id.encode()).Int(2, running))
	}
	for _, exit := range status.Exited {
		m = m.Bytes(3, wire.Message{}.Bytes(1, exit.ID.encode()).Int(2, complete).Int(4, int64(exit.Status)))
	}
	m = m.Bytes(4, wire.Message{}.Bool(1, status.HealthReport == "").Text(2, status.HealthReport))
	return m.Bytes(7, wire.Message{}.Int(1, 0)) // without a utilisation, the REST list of nodes fails
}

// refusal turns an order to resynchronise or shut down, which comes in a successful reply, into an error.
func (n *Node) refusal(action int64, diagnostics string) error {
	if action == 0 {
		return nil
	}
	return fmt.Errorf("node %s was refused: %s", n.ID.Host, diagnostics)
}
