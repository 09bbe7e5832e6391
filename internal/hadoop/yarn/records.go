// Package yarn makes the calls of YARN's clients, nodes, masters and administrators, and answers the
// ones that a ResourceManager makes to a node. It knows only the message fields that benchrun uses.
package yarn

import (
	"time"

	"allocbench/internal/hadoop/ipc"
	"allocbench/internal/hadoop/wire"
)

const protocolPackage = "org.apache.hadoop.yarn."

// AppID identifies an application.
type AppID struct {
	Sequence int32
	Cluster  int64 // when the ResourceManager started
}

func (id AppID) encode() wire.Message {
	return wire.Message{}.Int(1, int64(id.Sequence)).Int(2, id.Cluster)
}

func readAppID(r wire.Reader) AppID { return AppID{int32(r.Int(1)), r.Int(2)} }

// AttemptID identifies one run of an application's master.
type AttemptID struct {
	App    AppID
	Number int32 // from 1
}

func (id AttemptID) encode() wire.Message {
	return wire.Message{}.Bytes(1, id.App.encode()).Int(2, int64(id.Number))
}

// ContainerID identifies a container.
type ContainerID struct {
	Attempt  AttemptID
	Sequence int64
}

func (id ContainerID) encode() wire.Message {
	return wire.Message{}.Bytes(2, id.Attempt.encode()).Int(3, id.Sequence)
}

func readContainerID(r wire.Reader) ContainerID {
	attempt := r.Message(2)
	return ContainerID{AttemptID{readAppID(attempt.Message(1)), int32(attempt.Int(2))}, r.Int(3)}
}

// NodeID identifies a node by the address at which it launches containers.
type NodeID struct {
	Host string
	Port uint16
}

func (id NodeID) encode() wire.Message { return wire.Message{}.Text(1, id.Host).Int(2, int64(id.Port)) }

// Resource is an amount of resources.
type Resource struct {
	MB, VCores int64
	Named      map[string]int64 // others, each in the unit that the ResourceManager counts it in
}

func (r Resource) encode() wire.Message {
	m := wire.Message{}.Int(1, r.MB).Int(2, r.VCores)
	for name, amount := range r.Named {
		m = m.Bytes(3, wire.Message{}.Text(1, name).Int(2, amount))
	}
	return m
}

func readResource(r wire.Reader) Resource {
	resource := Resource{MB: r.Int(1), VCores: r.Int(2)}
	for entry := range r.Messages(3) {
		if name, amount := entry.Text(1), entry.Int(2); amount != 0 && name != "memory-mb" && name != "vcores" {
			if resource.Named == nil {
				resource.Named = map[string]int64{}
			}
			resource.Named[name] = amount
		}
	}
	return resource
}

func encodePriority(priority int32) wire.Message { return wire.Message{}.Int(1, int64(priority)) }

// Container is a grant.
type Container struct {
	ID        ContainerID
	Address   string // its node's host:port
	Size      Resource
	Priority  int32
	RequestID int64
	Created   time.Time // cut to the millisecond
}

// readContainerToken reads a container from its token, which alone says when it was granted.
func readContainerToken(token wire.Reader) Container {
	r := token.Message(1)
	c := Container{
		ID: readContainerID(r.Message(1)), Address: r.Text(2), Size: readResource(r.Message(4)),
		Priority: int32(r.Message(8).Int(1)), Created: time.UnixMilli(r.Int(9)), RequestID: r.Int(15),
	}
	if !r.Has(15) {
		c.RequestID = -1 // the default, which a master's container has
	}
	if c.Address == "" {
		token.Fail("a container token names no node")
	}
	return c
}

// ExitStatus says how a container ended.
type ExitStatus int32

// The exit statuses that benchrun tells apart.
const (
	ExitSuccess   ExitStatus = 0
	ExitPreempted ExitStatus = -102
	ExitKilled    ExitStatus = 137 // by a signal, on its node
)

// Exit is the end of a container.
type Exit struct {
	ID     ContainerID
	Status ExitStatus
}

func readToken(r wire.Reader) *ipc.Token {
	if identifier := r.Bytes(1); identifier != nil {
		return &ipc.Token{Identifier: identifier, Password: r.Bytes(2)}
	}
	return nil
}
