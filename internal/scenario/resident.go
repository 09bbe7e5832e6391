package scenario

// Resident is an application that is already in the cluster when a trial starts. A stored scenario
// lists a snapshot's applications in this form.
type Resident struct {
	origin   `yaml:"-"`
	Name     string `yaml:"name"`
	User     string `yaml:"user"`
	Queue    string `yaml:"queue"`
	Priority int32  `yaml:"priority,omitempty" range:"-2147483648,2147483647"`
	Label    string `yaml:"label,omitempty"`
	// Master runs if it has a node, and otherwise waits for one. Without it the master is unmanaged.
	Master *Containers  `yaml:"master,omitempty,flow"`
	Holds  []Containers `yaml:"holds,omitempty,flow"`
	Asks   []Containers `yaml:"asks,omitempty,flow"`

	Age Duration `yaml:"age,omitempty"` // since its submission
	// Activated says that it may be given containers, although it holds none.
	Activated bool `yaml:"activated,omitempty"`
	// Reserved lists the nodes that are reserved for its first ask, or for its master.
	Reserved []int `yaml:"reserved,omitempty,flow"`
	// Reported is the limit that the ResourceManager's diagnostic names.
	Reported string    `yaml:"reported,omitempty"`
	AMLimits *AMLimits `yaml:"am-limits,omitempty,flow"`
}

// AMLimits are the limits on masters that are in force in a pending application's queue.
type AMLimits struct {
	Queue Containers `yaml:"queue"`
	User  Containers `yaml:"user"`
	// Under is the queue's settings that they hold for.
	Under map[string]float64 `yaml:"under,omitempty"`
}

// Containers is a number of equal containers. Running ones list a node for each. Ones that are asked
// for have a count, and their nodes are those that they prefer.
type Containers struct {
	origin    `yaml:"-"`
	Memory    Memory           `yaml:"memory,omitempty"`
	VCores    int64            `yaml:"vcores" range:"0,100000"`
	Resources map[string]int64 `yaml:"resources,omitempty"`
	Nodes     []int            `yaml:"nodes,omitempty"`

	Count    int    `yaml:"count,omitempty" range:"1,10000000"`
	Priority int32  `yaml:"priority,omitempty" range:"-2147483648,2147483647"`
	Label    string `yaml:"label,omitempty"`
	Strict   bool   `yaml:"strict,omitempty"`
}
