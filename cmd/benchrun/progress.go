package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// progress keeps one line of a terminal up to date. Off a terminal it passes on announcements only.
type progress struct {
	out     io.Writer
	unit    string // of done and total
	started time.Time
	ticker  *time.Timer // nil off a terminal, and once stopped

	mutex       sync.Mutex
	done, total int
	width       int // of the line on display
}

// redraw is also the wait before the first drawing, so that a quick run shows none.
const redraw = 500 * time.Millisecond

func newProgress(out io.Writer) *progress { return newProgressIn("trials", out) }

func newProgressIn(unit string, out io.Writer) *progress {
	p := &progress{out: out, unit: unit, started: time.Now()}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.ticker = time.AfterFunc(redraw, p.draw)
	}
	return p
}

func (p *progress) update(done, total int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done, p.total = done, total
}

func (p *progress) announce(text string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.erase()
	fmt.Fprintln(p.out, text)
}

func (p *progress) draw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.ticker == nil {
		return
	}
	line := fmt.Sprintf("running for %s", time.Since(p.started).Round(time.Second))
	if p.total > 0 {
		line += fmt.Sprintf(": %d of %d %s", p.done, p.total, p.unit)
	} else if p.done > 0 {
		line += fmt.Sprintf(": %d %s", p.done, p.unit)
	}
	fmt.Fprintf(p.out, "\r%-*s", p.width, line)
	p.width = len(line)
	p.ticker.Reset(redraw)
}

func (p *progress) erase() {
	if p.width > 0 {
		fmt.Fprintf(p.out, "\r%*s\r", p.width, "")
		p.width = 0
	}
}

func (p *progress) stop() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.ticker != nil {
		p.ticker.Stop()
		p.ticker = nil
	}
	p.erase()
}
