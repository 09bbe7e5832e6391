package record

import "strings"

// Selection picks applications. A field that is empty picks all of them.
type Selection struct {
	Queue string `json:"queue,omitempty"` // a leaf or a parent, by its name or its path
	User  string `json:"user,omitempty"`
	App   string `json:"app,omitempty"`
}

// Has reports whether an application is among those picked.
func (s Selection) Has(queue, user, name string) bool {
	return (s.User == "" || s.User == user) && (s.App == "" || s.App == name) && s.hasQueue(queue)
}

// hasQueue allows for a refused application, which may be known only by the name that it gave.
func (s Selection) hasQueue(queue string) bool {
	return s.Queue == "" || strings.Contains("."+queue+".", "."+s.Queue+".") || strings.HasSuffix(s.Queue, "."+queue)
}
