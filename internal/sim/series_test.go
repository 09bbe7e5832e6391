package sim

import (
	"testing"
	"time"
)

func TestThinningKeepsBothABurstAndTheHoursAfterIt(t *testing.T) {
	var s series
	for i := range 10_000 {
		s.add(time.Duration(i)*time.Microsecond, i)
	}
	for minute := 1; minute <= 1_000; minute++ {
		s.add(time.Duration(minute)*time.Minute, minute)
	}
	points, inBurst := s.thinned(), 0
	for _, point := range points {
		if point.At < 1 {
			inBurst++
		}
	}
	if len(points) > maxPoints || inBurst < 200 || len(points)-inBurst < 200 || points[0] != s[0] || points[len(points)-1] != s[len(s)-1] {
		t.Errorf("%d points, %d of them in the burst, from %v to %v", len(points), inBurst, points[0], points[len(points)-1])
	}
}
