package load

import (
	"slices"
	"strings"
)

// Selection says who is asked about, among the applications that a plan has anyway.
type Selection struct {
	Queues []string // as the user wrote them; a parent stands for its leaves
	Users  []string
	App    string
	// All is set if nobody is named, and the question is about whoever waits.
	All bool
}

// Empty reports whether the question is about the listed applications, or all of a trace.
func (s Selection) Empty() bool { return !s.All && len(s.Queues)+len(s.Users) == 0 && s.App == "" }

// Has reports whether an application is among those asked about. An empty selection has all.
func (s Selection) Has(name, user, queue string) bool {
	return (s.App == "" || s.App == name) && (len(s.Users) == 0 || slices.Contains(s.Users, user)) && s.HasQueue(queue)
}

// HasQueue reports whether a queue, given by its full path, is among those asked about.
func (s Selection) HasQueue(path string) bool {
	return len(s.Queues) == 0 || slices.ContainsFunc(s.Queues, func(name string) bool { return strings.Contains("."+path+".", "."+name+".") })
}
