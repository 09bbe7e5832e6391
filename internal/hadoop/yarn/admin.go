package yarn

import (
	"allocbench/internal/hadoop/ipc"
	"allocbench/internal/hadoop/wire"
)

// Admin is an administrator's connection.
type Admin struct{ *ipc.Conn }

// DialAdmin connects as user.
func DialAdmin(endpoint ipc.Endpoint, user string) (Admin, error) {
	conn, err := ipc.Dial(endpoint, protocolPackage+"server.api.ResourceManagerAdministrationProtocolPB", ipc.Identity{User: user})
	return Admin{conn}, err
}

// RefreshQueues has the scheduler read its configuration again.
func (a Admin) RefreshQueues() error { return a.Call("refreshQueues", nil, nil) }

// RefreshMaxPriority has the scheduler read the cluster's maximum application priority again.
func (a Admin) RefreshMaxPriority() error { return a.Call("refreshClusterMaxPriority", nil, nil) }

// AddLabel declares a partition.
func (a Admin) AddLabel(label string, exclusive bool) error {
	return a.Call("addToClusterNodeLabels", wire.Message{}.Bytes(2, wire.Message{}.Text(1, label).Bool(2, exclusive)), nil)
}

// RemoveLabel removes a partition that no queue names, and takes it off its nodes.
func (a Admin) RemoveLabel(label string) error {
	return a.Call("removeFromClusterNodeLabels", wire.Message{}.Text(1, label), nil)
}

// LabelNode puts a node, which need not have registered, in a partition.
func (a Admin) LabelNode(node NodeID, label string) error {
	return a.Call("replaceLabelsOnNodes", wire.Message{}.Bytes(1, wire.Message{}.Bytes(1, node.encode()).Text(2, label)), nil)
}
