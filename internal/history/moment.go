package history

import (
	"errors"
	"strings"
	"time"
)

// Moment reads a time on the log's clock: a date, a time of day, or both. A time of day alone must not
// occur twice within the period.
func (p Period) Moment(text string) (Time, error) {
	text = strings.Replace(strings.ToUpper(strings.Join(strings.Fields(text), " ")), "T", " ", 1)
	for _, layout := range []string{time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if at, err := time.Parse(layout, text); err == nil {
			return Time(at.UnixMilli()), nil
		}
	}
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		clock, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		const day = 24 * hour
		at := p.From - p.From%day + Time(clock.Hour())*hour + Time(clock.Minute())*minute + Time(clock.Second())*second
		if at < p.From && at+day-p.To < p.From-at { // the next day's is nearer
			at += day
		}
		if at >= p.From && at+day <= p.To {
			return 0, errors.New("the history has that time on several days; add the date, as in '2027-03-01 09:00'")
		}
		return at, nil
	}
	return 0, errors.New("use a time on the log's clock, such as 09:00 or '2027-03-01 09:00:30'")
}
