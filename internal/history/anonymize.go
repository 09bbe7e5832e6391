package history

import (
	"strconv"
	"strings"
)

// Anonymize replaces the names of users, queues and labels with numbered ones, in order of first use.
// The tree of queues keeps its shape.
func (h *History) Anonymize() {
	users, queues, labels := aliases{}, aliases{}, aliases{}
	for i, label := range h.Labels {
		h.Labels[i] = labels.of("label", label)
	}
	for _, app := range h.Apps {
		app.User, app.Label = users.of("user", app.User), labels.of("label", app.Label)
		parts := strings.Split(app.Queue, ".")
		renamed := make([]string, len(parts))
		for i := range parts {
			if renamed[i] = parts[i]; i > 0 || parts[i] != "root" {
				renamed[i] = queues.of("queue", strings.Join(parts[:i+1], "."))
			}
		}
		app.Queue = strings.Join(renamed, ".")
	}
}

type aliases map[string]string

func (a aliases) of(kind, name string) string {
	if name != "" && a[name] == "" {
		a[name] = kind + strconv.Itoa(len(a)+1)
	}
	return a[name]
}
