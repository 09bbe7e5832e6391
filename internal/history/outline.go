package history

import (
	"bytes"
	"cmp"
	"io"
	"strconv"
	"strings"

	"allocbench/internal/input"
	"allocbench/internal/jsonfile"
)

// outline is what a summary line or an entry of the apps reply says of an application. Its times are in UTC.
type outline struct {
	id                           AppID
	user, queue, label           string
	kind                         Type
	state                        State
	priority                     int64
	submitted, launched, ended   Time
	until                        Time // when it was written
	mbSeconds, vcoreSeconds      int64
	neverLaunched, whole, faulty bool
}

var outlineStates = map[string]State{
	"NEW": Waiting, "NEW_SAVING": Waiting, "SUBMITTED": Waiting, "ACCEPTED": Waiting,
	"RUNNING": Running, "FINISHING": Running, "FINAL_SAVING": Running, "KILLING": Running,
	"FINISHED": Finished, "FAILED": Failed, "KILLED": Killed,
}

// newOutline reads the fields, which a summary and a reply spell nearly alike. An absent one is "".
func newOutline(field func(names ...string) string) *outline {
	o := &outline{
		user: field("user"), queue: field("queue"), label: field("applicationNodeLabel", "appNodeLabelExpression"),
		state: outlineStates[field("state")],
	}
	number := func(limit int64, names ...string) int64 {
		text := field(names...)
		n, err := strconv.ParseInt(cmp.Or(text, "0"), 10, 64)
		if err != nil || n > limit {
			o.faulty = true
			return 0
		}
		return max(n, 0)
	}
	moment := func(names ...string) Time {
		const year2000 = 946684800000
		at := Time(number(int64(lastTime-48*hour), names...))
		o.faulty = o.faulty || at.Seen() && at < year2000
		return at
	}
	o.submitted, o.launched, o.ended = moment("startTime", "startedTime"), moment("launchTime"), moment("finishTime", "finishedTime")
	o.until = cmp.Or(o.ended, min(o.submitted+Time(number(int64(lastTime), "elapsedTime")), lastTime-48*hour))
	o.priority = number(maxAmount, "priority")
	o.mbSeconds, o.vcoreSeconds = number(1<<62, "memorySeconds"), number(1<<62, "vcoreSeconds")
	o.faulty = o.id.UnmarshalText([]byte(field("appId", "id"))) != nil || o.faulty || o.state == "" || !o.submitted.Seen()
	if strings.HasPrefix(o.label, "<") { // <DEFAULT_PARTITION> or <Not set>
		o.label = ""
	}
	// Older releases give no launch time, so its absence proves nothing.
	o.neverLaunched = !o.launched.Seen() && o.mbSeconds == 0 && field("amContainerLogs") == "" && field("unmanagedApplication") != "true" &&
		o.state != Running && o.state != Finished && cmp.Or(field("appMasterHost"), "N/A") == "N/A"
	if o.neverLaunched && o.state == Failed && o.ended-o.submitted < 5*second {
		o.state = Rejected
	} else if !o.neverLaunched && o.state == Waiting {
		o.state = Running
	}
	// The type is free text, so only its family is kept.
	switch kind := strings.ToLower(field("applicationType")); {
	case strings.Contains(kind, "spark"):
		o.kind = Spark
	case kind == "mapreduce":
		o.kind = MapReduce
	case kind != "":
		o.kind = OtherType
	}
	o.whole = o.kind == Spark || o.kind == MapReduce || field("resourceSeconds") != "" // all that is kept comes before
	return o
}

// readSummary reads key=value pairs between commas. A backslash escapes a comma in a value.
func readSummary(c *cursor) *outline {
	var pairs [][]byte
	start := 0
	for i := 0; i <= len(c.rest); i++ {
		if i == len(c.rest) || c.rest[i] == ',' {
			pairs, start = append(pairs, c.rest[start:i]), i+1
		} else if c.rest[i] == '\\' && i+1 < len(c.rest) {
			i++
		}
	}
	o := newOutline(func(names ...string) string {
		name := names[0]
		for _, pair := range pairs {
			if len(pair) > len(name) && pair[len(name)] == '=' && bytes.HasPrefix(pair, []byte(name)) {
				return string(pair[len(name)+1:])
			}
		}
		return ""
	})
	c.failed = o.faulty
	return o
}

// MaxReplySize limits an apps reply, which takes 2 to 4 KB an application.
const MaxReplySize = 512 << 20

// readReply reads a saved reply of /ws/v1/cluster/apps, or of one application.
func (t *tracker) readReply(name string, text io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(text, MaxReplySize+1))
	if err != nil {
		return input.FileError(name, err)
	} else if len(data) > MaxReplySize {
		return input.Place{File: name}.Errorf("larger than the limit of %d MB; save it in parts, with startedTimeBegin and startedTimeEnd", MaxReplySize>>20)
	}
	top, err := jsonfile.Parse(name, data)
	if err != nil {
		return err
	}
	var outlines []*outline
	var saved Time
	for _, entry := range append(jsonfile.List(top.Get("apps.app")), jsonfile.List(top.Get("app"))...) {
		fields := entry.Map()
		o := newOutline(func(names ...string) string {
			return strings.TrimSpace(fields[names[len(names)-1]].String())
		})
		if o.faulty {
			return input.Place{File: name, Line: input.LineAt(data, int64(entry.Index))}.Errorf(
				"application %d of the reply lacks a valid id, state or startedTime, or has a figure that is not a whole number; save it again, unedited", len(outlines)+1)
		}
		outlines, saved = append(outlines, o), max(saved, o.until)
	}
	for _, o := range outlines {
		if !o.state.final() {
			o.until = saved
		}
		t.addOutline(o)
	}
	return nil
}

// addOutline keeps the latest word on an application.
func (t *tracker) addOutline(o *outline) {
	o.user, o.queue, o.label = t.names.user([]byte(o.user)), t.names.of([]byte(o.queue)), t.names.of([]byte(o.label))
	if earlier := t.outlines[o.id]; earlier != nil {
		if earlier.state.final() || !o.state.final() && earlier.until > o.until {
			earlier, o = o, earlier
		}
		o.priority, o.label = cmp.Or(o.priority, earlier.priority), cmp.Or(o.label, earlier.label)
	}
	t.outlines[o.id] = o
}
