package history

import (
	"slices"
	"time"

	"allocbench/internal/input"
)

// localClock undoes changes to and from summer time. Without a zone it leaves times alone.
type localClock struct {
	zone   *time.Location
	offset Time // from UTC, of the steady clock
}

func (c localClock) offsetAt(utc Time) Time {
	_, seconds := utc.Clock().In(c.zone).Zone()
	return Time(seconds) * second
}

// readings returns the two moments in UTC at which the clock showed local. They differ only in the
// hour that is repeated.
func (c localClock) readings(local Time) (early, late Time) {
	before, after := c.offsetAt(local-24*hour), c.offsetAt(local+24*hour)
	early, late = local-before, local-after
	if before == after || c.offsetAt(late) != after {
		return early, early
	} else if c.offsetAt(early) != before {
		return late, late
	}
	return early, late
}

// steady converts a line's time. In the repeated hour it goes by the line before or, at the start
// of a file, by a launch among the events to come, which is also logged in UTC.
func (c localClock) steady(local, previous Time, coming []event) Time {
	if c.zone == nil {
		return local
	}
	early, late := c.readings(local)
	second := early != late && early+c.offset < previous-5*minute
	if early != late && !previous.Seen() {
		if i := slices.IndexFunc(coming, func(e event) bool { return e.kind == masterLaunched }); i >= 0 {
			_, lateLaunch := c.readings(coming[i].at)
			second = coming[i].at-local < late-early && lateLaunch-Time(coming[i].number) < minute && lateLaunch-coming[i].at == late-local
		}
	}
	if second {
		return late + c.offset
	}
	return early + c.offset
}

// offsetFinder learns how far the log's clock is ahead of UTC, from moments that are given on both.
type offsetFinder struct {
	offset    Time
	known     bool
	changedAt Time
}

func (f *offsetFinder) compare(logged, utc Time) {
	if !logged.Seen() || !utc.Seen() {
		return
	}
	// Every zone is whole quarters of an hour from UTC.
	difference := time.Duration(logged-utc) * time.Millisecond
	offset := difference.Round(15 * time.Minute)
	switch {
	case (difference-offset).Abs() > time.Minute || offset.Abs() > 14*time.Hour:
	case !f.known:
		f.offset, f.known = Time(offset.Milliseconds()), true
	case f.offset != Time(offset.Milliseconds()) && (f.offset-Time(offset.Milliseconds()))%hour == 0: // less is a line that was logged late
		f.changedAt.note(logged)
	}
}

func (f *offsetFinder) check(zone *time.Location) error {
	if !f.changedAt.Seen() {
		return nil
	}
	at := f.changedAt.Clock().Format(time.DateTime)
	if zone != nil {
		return input.Errorf("at %s the log's clock does not agree with --zone %s; give the zone of the ResourceManager's machine", at, zone)
	}
	return input.Errorf("the log's clock changed against UTC by %s, which would falsify waits; name its zone, as in benchrun history --zone Europe/Berlin", at)
}

// local moves a time in UTC to the log's clock.
func (f *offsetFinder) local(utc Time) Time {
	if !utc.Seen() {
		return 0
	}
	return utc + f.offset
}
