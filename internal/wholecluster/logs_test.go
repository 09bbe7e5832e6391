//go:build cluster && linux

package wholecluster

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"allocbench/internal/history"
)

// observed returns what the ResourceManager's log shows of an application, and its containers but the master's.
func (c *liveCluster) observed(number int) (*history.App, []history.Container) {
	h, err := history.Open(c.t.Context(), []string{filepath.Join(c.logs, "rm.log")}, history.Options{})
	must(c.t, err)
	defer h.Close()
	if len(h.Apps) != c.apps {
		c.t.Fatalf("rm.log shows %d applications, but %d ran", len(h.Apps), c.apps)
	}
	app := h.Apps[number-1]
	activity, err := h.Activity(app)
	must(c.t, err)
	return app, slices.DeleteFunc(activity.Containers, func(container history.Container) bool { return container.Master })
}

// masterSaid returns when an application's master first logged a pattern. The ResourceManager logs
// neither asks nor tasks.
func (c *liveCluster) masterSaid(app *history.App, file, pattern string) time.Time {
	c.t.Helper()
	paths, err := filepath.Glob(fmt.Sprintf("%s/containers/*/%s/container_*_01_000001/%s", c.logs, app.ID, file))
	if len(paths) != 1 {
		c.t.Fatalf("the master of %s has %d files named %s (%v)", app.ID, len(paths), file, err)
	}
	text, err := os.ReadFile(paths[0])
	must(c.t, err)
	line := regexp.MustCompile(`(?m)^(\S+ \S+) .*` + pattern).FindSubmatch(text)
	if line == nil {
		c.t.Fatalf("%s does not say %q", paths[0], pattern)
	}
	at, err := time.Parse(time.DateTime, string(line[1]))
	must(c.t, err)
	return at
}
