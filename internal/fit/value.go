package fit

import (
	"time"

	"allocbench/internal/doc"
	"allocbench/internal/record"
)

// Value is the outcome for one constant.
type Value struct {
	Key        string         `json:"key"`
	Seconds    record.Seconds `json:"value_s"`
	Determined bool           `json:"determined"`
	// Least and Most are its range over the fits that each held some data out.
	Least record.Seconds `json:"least_s"`
	Most  record.Seconds `json:"most_s"`
	Note  string         `json:"note,omitempty"`
}

func (p *Problem) values(solution Solution, folds []Solution) []Value {
	values := make([]Value, len(p.Constants))
	for i, c := range p.Constants {
		seconds := inSeconds(solution.Values[i])
		v := Value{Key: c.Key, Seconds: seconds, Determined: solution.Determined[i], Least: seconds, Most: seconds}
		for _, fold := range folds {
			if other := inSeconds(fold.Values[i]); fold.Determined[i] {
				v.Least, v.Most = min(v.Least, other), max(v.Most, other)
			}
		}
		values[i] = v
	}
	return values
}

// inSeconds divides once, so that whole milliseconds print as three decimals.
func inSeconds(d time.Duration) record.Seconds {
	return record.Seconds(d) / record.Seconds(time.Second)
}

// text writes the value exactly, as a scenario takes it.
func (v Value) text() string {
	return time.Duration(float64(v.Seconds) * float64(time.Second)).Round(time.Millisecond).String()
}

func (v Value) spread() string {
	if v.Least == v.Most {
		return doc.None
	}
	return doc.Duration(v.Least) + " to " + doc.Duration(v.Most)
}
