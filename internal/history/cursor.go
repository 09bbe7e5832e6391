package history

import "bytes"

// cursor reads a message from left to right. The first thing that is not as expected sets failed,
// which is checked once at the end.
type cursor struct {
	rest   []byte
	failed bool
}

// take passes over text if that comes next.
func (c *cursor) take(text string) bool {
	if len(c.rest) < len(text) || string(c.rest[:len(text)]) != text {
		return false
	}
	c.rest = c.rest[len(text):]
	return true
}

func (c *cursor) expect(text string) {
	if !c.take(text) {
		c.failed = true
	}
}

// find moves to just after the next occurrence of text, if there is one.
func (c *cursor) find(text string) bool {
	i := bytes.Index(c.rest, []byte(text))
	if i >= 0 {
		c.rest = c.rest[i+len(text):]
	}
	return i >= 0
}

// after is find for text that must be there.
func (c *cursor) after(text string) *cursor {
	if !c.find(text) {
		c.failed = true
	}
	return c
}

// until returns what comes before the next stop, or else all that is left.
func (c *cursor) until(stop byte) []byte {
	i := bytes.IndexByte(c.rest, stop)
	if i < 0 {
		i = len(c.rest)
	}
	text := c.rest[:i]
	c.rest = c.rest[i:]
	return text
}

func (c *cursor) spaces() {
	for len(c.rest) > 0 && (c.rest[0] == ' ' || c.rest[0] == '\t') {
		c.rest = c.rest[1:]
	}
}

func isDigit(b byte) bool { return b-'0' < 10 }

// number reads a whole number up to limit.
func (c *cursor) number(limit int64) (n int64) {
	const mostDigits = 18 // that cannot overflow
	i, text := 0, c.rest
	for ; i < len(text) && isDigit(text[i]); i++ {
		n = 10*n + int64(text[i]-'0')
	}
	if c.rest = text[i:]; i == 0 || i > mostDigits || n > limit {
		c.failed = true
		return 0
	}
	return n
}

// maxAmount bounds every size and count.
const maxAmount = 1 << 40

func (c *cursor) signed() int64 {
	if c.take("-") {
		return -c.number(maxAmount)
	}
	return c.number(maxAmount)
}

// size reads the next <memory:1024, vCores:1>.
func (c *cursor) size() (s Size) {
	s.MB = c.after("<memory:").signed()
	c.expect(", vCores:")
	s.VCores = c.signed()
	return s
}

func (c *cursor) idNumbers() (id AppID) {
	id.Cluster = c.number(1 << 53)
	c.expect("_")
	id.Number = c.number(maxAmount)
	return id
}

func (c *cursor) appID() AppID {
	c.expect("application_")
	return c.idNumbers()
}

// containerID tells an application's containers apart.
type containerID struct {
	attempt int32
	number  int64 // with the epoch above it, since numbers start again after a failover
}

const (
	maxAttempts = 1 << 30
	epochShift  = 40
)

func (c *cursor) attemptID() (AppID, containerID) {
	c.expect("appattempt_")
	app := c.idNumbers()
	c.expect("_")
	return app, containerID{attempt: int32(c.number(maxAttempts))}
}

func (c *cursor) containerID() (app AppID, id containerID) {
	c.expect("container_")
	if c.take("e") {
		id.number = c.number(1<<22) << epochShift
		c.expect("_")
	}
	app = c.idNumbers()
	c.expect("_")
	id.attempt = int32(c.number(maxAttempts))
	c.expect("_")
	id.number |= c.number(1<<epochShift - 1)
	return app, id
}
