package sim

import (
	"time"

	"allocbench/internal/record"
	"allocbench/internal/sim/meter"
)

// maxPoints bounds a stored series. It is more than a plot can show.
const maxPoints = 500

// series is a value over time. It keeps changes only.
type series []record.Point

func (s *series) add(at time.Duration, value int) {
	point, last := record.Point{At: meter.Seconds(at), Value: float64(value)}, len(*s)-1
	switch {
	case last >= 0 && (*s)[last].Value == point.Value:
	case last >= 0 && (*s)[last].At == point.At:
		(*s)[last] = point
	default:
		*s = append(*s, point)
	}
}

// thinned returns at most maxPoints points, the first and last among them. Half are spread over the
// changes, to show bursts, and half over the time, to show what lies between them.
func (s series) thinned() []record.Point {
	if len(s) <= maxPoints {
		return s
	}
	first, last := s[0], s[len(s)-1]
	var points []record.Point
	reached := -1
	for i, point := range s[:len(s)-1] {
		progress := (float64(i)/float64(len(s)) + float64((point.At-first.At)/(last.At-first.At))) / 2
		if step := int(progress * (maxPoints - 1)); step > reached {
			points, reached = append(points, point), step
		}
	}
	return append(points, last)
}
