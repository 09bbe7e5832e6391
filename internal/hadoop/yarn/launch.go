package yarn

import (
	"bytes"
	"errors"
	"fmt"
	"net"

	"allocbench/internal/hadoop/ipc"
	"allocbench/internal/hadoop/wire"
)

// Launch is the ResourceManager's order to start a managed master.
type Launch struct {
	Container Container
	Token     *ipc.Token
}

// ServeNodes answers the ResourceManager on behalf of all nodes. It starts no process: it passes each
// launch to launched, from any goroutine.
func ServeNodes(config net.ListenConfig, launched func(Launch)) (*ipc.Server, error) {
	return ipc.Serve(config, func(method string, request wire.Reader) (reply wire.Message, err error) {
		switch method {
		case "startContainers":
			for start := range request.Messages(1) {
				launch, err := readLaunch(start)
				if err != nil {
					return nil, err
				}
				launched(launch)
				reply = reply.Bytes(2, launch.Container.ID.encode())
			}
		case "stopContainers": // the node's next heartbeat is told the same
			for id := range request.Messages(1) {
				reply = reply.Bytes(1, readContainerID(id).encode())
			}
		default:
			return nil, fmt.Errorf("a simulated node has no method %q", method)
		}
		return reply, request.Err()
	})
}

func readLaunch(r wire.Reader) (Launch, error) {
	container := readContainerToken(r.Message(2))
	token, err := masterToken(r.Message(1).Bytes(2))
	return Launch{container, token}, errors.Join(r.Err(), err)
}

// masterToken finds a master's token in credentials, which are in Hadoop's Writable format.
func masterToken(credentials []byte) (*ipc.Token, error) {
	rest, ok := bytes.CutPrefix(credentials, []byte("HDTS\x00"))
	count, rest := cutLength(rest)
	for ; ok && count > 0; count-- {
		var fields [5][]byte // alias, identifier, password, kind, service
		for i := range fields {
			var length int
			if length, rest = cutLength(rest); length < 0 || length > len(rest) {
				return nil, errors.New("malformed credentials")
			}
			fields[i], rest = rest[:length], rest[length:]
		}
		if string(fields[3]) == "YARN_AM_RM_TOKEN" {
			return &ipc.Token{Identifier: fields[1], Password: fields[2]}, nil
		}
	}
	return nil, errors.New("the credentials hold no token for the master")
}

// cutLength reads one of Hadoop's variable-length integers. It returns -1 for one that is negative,
// cut short or longer than three bytes.
func cutLength(data []byte) (length int, rest []byte) {
	if len(data) == 0 {
		return -1, nil
	}
	first := int(int8(data[0]))
	if first >= 0 {
		return first, data[1:]
	}
	size := -112 - first
	if size < 1 || size > 3 || size >= len(data) {
		return -1, nil
	}
	for _, b := range data[1 : 1+size] {
		length = length<<8 | int(b)
	}
	return length, data[1+size:]
}
