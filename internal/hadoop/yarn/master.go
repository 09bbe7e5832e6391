package yarn

import (
	"allocbench/internal/hadoop/ipc"
	"allocbench/internal/hadoop/wire"
)

// Master is a registered application master. One goroutine makes its calls.
type Master struct {
	*ipc.Conn
	responseID int64
}

// RegisterMaster connects with an attempt's token and registers.
func RegisterMaster(endpoint ipc.Endpoint, token *ipc.Token) (*Master, error) {
	conn, err := ipc.Dial(endpoint, protocolPackage+"api.ApplicationMasterProtocolPB", ipc.Identity{Token: token})
	if err != nil {
		return nil, err
	}
	if err := conn.Call("registerApplicationMaster", wire.Message{}.Text(1, "localhost").Int(2, -1), nil); err != nil {
		conn.Close()
		return nil, err
	}
	return &Master{Conn: conn}, nil
}

// Anywhere is the location of the request that bounds an ask's total.
const Anywhere = "*"

// Request sets how many containers are outstanding under one priority, id and location.
type Request struct {
	Priority        int32
	ID              int64
	Location        string // a host, a rack or Anywhere
	Size            Resource
	Count           int
	NoRelaxLocality bool   // containers may go here only through a request for a narrower location
	Label           string // for Anywhere only
}

func (q Request) encode() wire.Message {
	const guaranteed = 1
	m := wire.Message{}.Bytes(1, encodePriority(q.Priority)).Text(2, q.Location).Bytes(3, q.Size.encode()).
		Int(4, int64(q.Count)).Bool(5, !q.NoRelaxLocality).Bytes(7, wire.Message{}.Int(1, guaranteed)).Int(8, q.ID)
	if q.Label != "" {
		m = m.Text(6, q.Label)
	}
	return m
}

// AllocateResponse is what happened since the last Allocate.
type AllocateResponse struct {
	Granted  []Container
	Exited   []Exit
	Headroom Resource
}

// Allocate sends requests and releases, and collects the response.
func (m *Master) Allocate(requests []Request, release []ContainerID) (response AllocateResponse, err error) {
	request := wire.Message{}.Int(4, m.responseID)
	for _, q := range requests {
		request = request.Bytes(1, q.encode())
	}
	for _, id := range release {
		request = request.Bytes(2, id.encode())
	}
	err = m.Call("allocate", request, func(r wire.Reader) { m.responseID, response = r.Int(2), readAllocateResponse(r) })
	return response, err
}

func readAllocateResponse(r wire.Reader) (response AllocateResponse) {
	response.Headroom = readResource(r.Message(5))
	for container := range r.Messages(3) {
		granted := readContainerToken(container.Message(6))
		if container.Has(8) { // older tokens lack it
			granted.RequestID = container.Int(8)
		}
		response.Granted = append(response.Granted, granted)
	}
	for status := range r.Messages(4) {
		response.Exited = append(response.Exited, Exit{readContainerID(status.Message(1)), ExitStatus(status.Int(4))})
	}
	return response
}

// Finish unregisters the master as having succeeded.
func (m *Master) Finish() error {
	const succeeded = 1
	return m.Call("finishApplicationMaster", wire.Message{}.Int(3, succeeded), nil)
}
