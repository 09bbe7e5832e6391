package record

// Advice is a change of settings that was found to help an application, or a queue of a trace.
type Advice struct {
	For      string    `json:"for"`
	Settings []Setting `json:"settings"`
	Restart  bool      `json:"restart,omitempty"` // the ResourceManager reads some of them only when it starts
	After    Service   `json:"after"`
}
