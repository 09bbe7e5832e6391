package history

import (
	"bytes"
	"time"

	"github.com/tidwall/gjson"
)

// batch is a run of whole lines, and what they say.
type batch struct {
	text   []byte  // which the events point into
	cut    bool    // its last line has no end
	events []event // with line numbers from 1 within the batch
	tally
	first, last Time // of the lines that have one
	parsed      chan struct{}

	stamp     string // the second most recently read, and
	stampTime Time   // its value
}

// tally counts lines.
type tally struct {
	lines, other, skipped int64
	firstSkipped          int64
	// The lines of a ResourceManager, to say why a log has no applications.
	info, warnings int64
}

func (t *tally) add(more tally) {
	if t.skipped == 0 && more.skipped > 0 {
		t.firstSkipped = t.lines + more.firstSkipped
	}
	t.lines, t.other, t.skipped = t.lines+more.lines, t.other+more.other, t.skipped+more.skipped
	t.info, t.warnings = t.info+more.info, t.warnings+more.warnings
}

func (b *batch) parse() {
	b.events, b.tally, b.first, b.last = b.events[:0], tally{}, 0, 0
	for text := b.text; len(text) > 0; {
		end := bytes.IndexByte(text, '\n')
		if end < 0 {
			b.parseLine(text, b.cut)
			break
		}
		b.parseLine(text[:end], false)
		text = text[end+1:]
	}
}

func (b *batch) parseLine(line []byte, cut bool) {
	b.lines++
	if bytes.HasPrefix(line, []byte(`{"log":"`)) { // Docker's json-file driver
		line = []byte(gjson.GetBytes(line, "log").Str)
	}
	for len(line) > 0 && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	at, info, c := b.header(line)
	e := event{at: at, line: b.lines}
	if at.Seen() {
		b.first.note(at)
		b.last = at
		class := c.logger()
		if !e.read(class, &c) {
			return
		}
		if info {
			b.info++
		} else {
			b.warnings++
		}
	} else {
		c, e.at = cursor{rest: line}, b.last
		e.readBanner(&c)
	}
	switch {
	case e.kind == noEvent && at.Seen():
	case e.kind == noEvent && !seemsUseful(line):
		b.other++
	case e.kind == noEvent || c.failed || cut && !e.showsItsEnd():
		if b.skipped++; b.skipped == 1 {
			b.firstSkipped = b.lines
		}
	default:
		b.events = append(b.events, e)
	}
}

// seemsUseful recognises the commonest facts in a line whose layout is not understood.
func seemsUseful(line []byte) bool {
	return bytes.Contains(line, []byte(" Container Transitioned from ")) || bytes.Contains(line, []byte(" State change from "))
}

// header finds the time and level of a line, after any prefix that journalctl or a container
// runtime added. A prefix can hold a time too, but no level follows that.
func (b *batch) header(line []byte) (at Time, info bool, c cursor) {
	const longestPrefix, shortestTime = 256, len("27/01/02 15:04:05")
	for i := 0; i <= min(longestPrefix, len(line)-shortestTime); i++ {
		if !isDigit(line[i]) || i > 0 && isDigit(line[i-1]) {
			continue
		}
		c = cursor{rest: line[i:]}
		if at = b.timestamp(&c); !at.Seen() {
			continue
		}
		c.take("]")
		c.thread()
		if info = c.take("INFO "); info || c.take("WARN ") || c.take("ERROR ") || c.take("FATAL ") || c.take("DEBUG ") || c.take("TRACE ") {
			c.thread()
			return at, info, c
		}
	}
	return 0, false, cursor{}
}

// wholeSeconds reads log4j's ISO8601 format, or the yy/MM/dd of Hadoop's console layout.
func (b *batch) wholeSeconds(c *cursor) Time {
	layout := time.DateTime
	if c.rest[2] == '/' {
		layout = "06/01/02 15:04:05"
	} else if c.rest[4] != '-' || len(c.rest) < len(layout) {
		return 0
	} else if c.rest[10] == 'T' {
		layout = "2006-01-02T15:04:05"
	}
	text := c.rest[:len(layout)]
	c.rest = c.rest[len(layout):]
	if string(text) != b.stamp {
		parsed, err := time.Parse(layout, string(text))
		if err != nil || parsed.Year() < 2000 || Time(parsed.UnixMilli()) >= lastTime-48*hour {
			return 0
		}
		b.stamp, b.stampTime = string(text), Time(parsed.UnixMilli())
	}
	return b.stampTime
}

func (b *batch) timestamp(c *cursor) Time {
	at := b.wholeSeconds(c)
	if !at.Seen() {
		return 0
	}
	if c.take(",") || c.take(".") {
		for unit := second / 10; len(c.rest) > 0 && isDigit(c.rest[0]); unit /= 10 {
			at += Time(c.rest[0]-'0') * unit
			c.rest = c.rest[1:]
		}
	}
	if len(c.rest) > 0 && (c.rest[0] == 'Z' || c.rest[0] == '+' || c.rest[0] == '-') {
		c.until(' ') // the zone: times stay as they were written
	}
	return at
}

// thread passes over spaces and a thread's name in brackets.
func (c *cursor) thread() {
	if c.spaces(); c.take("[") {
		c.find("] ")
		c.spaces()
	}
}

// logger returns the logger's class and moves to the message. The layouts of Apache, Ambari, EMR and
// the Docker image put these between the two: ": ", " (File.java:method(1)) - ", " (thread): ", ":1 - ".
func (c *cursor) logger() []byte {
	c.take("org.apache.hadoop.yarn.server.resourcemanager.")
	name := c.until(' ')
	colon := bytes.IndexByte(name, ':')
	if colon >= 0 {
		name = name[:colon]
	}
	if c.spaces(); colon < 0 && c.take("(") {
		for c.find(")") && !c.take(": ") && !c.take(" - ") {
		}
	} else {
		c.take("- ")
	}
	return name[bytes.LastIndexByte(name, '.')+1:]
}
