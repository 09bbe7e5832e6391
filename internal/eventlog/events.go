package eventlog

import (
	"net"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"allocbench/internal/input"
	"allocbench/internal/sparkconf"
)

// handlers has the events that are parsed.
var handlers = map[string]func(*reader, gjson.Result) error{
	"SparkListenerEnvironmentUpdate": (*reader).environment,
	"SparkListenerApplicationStart":  (*reader).applicationStart,
	"SparkListenerApplicationEnd":    (*reader).applicationEnd,
	"SparkListenerBlockManagerAdded": (*reader).blockManagerAdded,
	"SparkListenerExecutorAdded":     (*reader).executorAdded,
	"SparkListenerExecutorRemoved":   (*reader).executorRemoved,
}

func (r *reader) environment(event gjson.Result) error {
	all := map[string]string{}
	for key, value := range event.Get("Spark Properties").ForEach {
		all[key.Str] = value.String()
	}
	r.log.OnYARN = r.log.OnYARN || strings.HasPrefix(all["spark.master"], "yarn")
	r.log.Submitted = epoch(gjson.Parse(all["spark.app.submitTime"]))
	return sparkconf.Apply(all, func(string) input.Place { return r.at }, r.log.Settings)
}

func (r *reader) applicationStart(event gjson.Result) (err error) {
	if !r.log.Started.IsZero() {
		return r.at.Errorf("a second application starts here; give each log as a file of its own")
	}
	if id := event.Get("App ID").Str; strings.HasPrefix(id, "application_") {
		r.log.OnYARN, r.log.AppID = true, strings.Clone(id)
	}
	r.log.Started, err = r.timestamp(event)
	return err
}

func (r *reader) applicationEnd(event gjson.Result) (err error) {
	r.log.Ended, err = r.timestamp(event)
	return err
}

func (r *reader) blockManagerAdded(event gjson.Result) (err error) {
	if r.log.Connected.IsZero() && isDriver(event.Get("Block Manager ID.Executor ID").Str) {
		r.log.Connected, err = r.timestamp(event)
	}
	return err
}

func (r *reader) executorAdded(event gjson.Result) error {
	id, info := event.Get("Executor ID").String(), event.Get("Executor Info")
	if _, repeated := r.executors[id]; repeated || isDriver(id) {
		return nil
	}
	added, err := r.timestamp(event)
	host := info.Get("Host").Str
	switch {
	case err != nil:
		return err
	case id == "" || max(len(id), len(host)) > 255:
		return r.at.Errorf("the event needs an Executor ID and a Host of at most 255 characters")
	case len(r.log.Executors) == MaxExecutors:
		return r.at.Errorf("more than the limit of %d executors", MaxExecutors)
	}
	r.log.Loopback = (host == "localhost" || net.ParseIP(host).IsLoopback()) && (r.log.Loopback || len(r.log.Executors) == 0)
	// The clones let go of the event, which the strings point into.
	if _, seen := r.hosts[host]; !seen {
		r.hosts[strings.Clone(host)] = len(r.hosts)
	}
	r.executors[strings.Clone(id)] = len(r.log.Executors)
	r.log.Executors = append(r.log.Executors, Executor{Host: r.hosts[host], Added: added, Requested: epoch(info.Get("Request Time"))})
	return nil
}

func (r *reader) executorRemoved(event gjson.Result) (err error) {
	// An executor that failed to start is removed without having been added.
	if i, added := r.executors[event.Get("Executor ID").String()]; added {
		r.log.Executors[i].Removed, err = r.timestamp(event)
	}
	return err
}

func isDriver(id string) bool { return id == "driver" || id == "<driver>" }

func (r *reader) timestamp(event gjson.Result) (time.Time, error) {
	t := epoch(event.Get("Timestamp"))
	if t.IsZero() {
		return t, r.at.Errorf("the event needs a Timestamp in milliseconds since 1970")
	}
	return t, nil
}

// epoch returns the zero time unless millis is a time from 1970 to 2100.
func epoch(millis gjson.Result) time.Time {
	const year2100 = 4102444800000
	if millis.Type != gjson.Number || millis.Num < 0 || millis.Num > year2100 {
		return time.Time{}
	}
	return time.UnixMilli(millis.Int())
}
