package fit

import (
	"slices"
	"strconv"
	"testing"
	"time"
)

// line fits y = a + b*x + c, in which a and c cannot be told apart and d has no effect.
func line(ys ...float64) *Problem {
	p := &Problem{Power: 2, Predict: func(v []time.Duration) (predicted []float64, _ error) {
		for x := range ys {
			predicted = append(predicted, (v[0] + v[1]*time.Duration(x) + v[2]).Seconds())
		}
		return predicted, nil
	}}
	for _, key := range []string{"a", "b", "c", "d"} {
		p.Constants = append(p.Constants, Constant{Key: key, Start: time.Second, Max: time.Minute})
	}
	for x, y := range ys {
		p.Observations = append(p.Observations, Observation{Group: strconv.Itoa(x), Seconds: y, Scale: 1})
	}
	return p
}

func TestSolveFitsWhatTheDataDetermine(t *testing.T) {
	s, err := line(5, 5.25, 5.5, 5.75).Solve()
	if want := []time.Duration{4 * time.Second, 250 * time.Millisecond, time.Second, time.Second}; err != nil || !slices.Equal(s.Values, want) {
		t.Errorf("got %v, %v; want %v", s.Values, err, want)
	}
	if want := []bool{true, true, false, false}; !slices.Equal(s.Determined, want) {
		t.Errorf("determined %v, want %v", s.Determined, want)
	}
}

func TestSolveKeepsConstantsPositive(t *testing.T) {
	if s, err := line(7, 6, 5).Solve(); err != nil || s.Values[0] != 5*time.Second || s.Values[1] != 0 {
		t.Errorf("got %v, %v; want a flat line through the mean", s.Values, err)
	}
}

func TestAHeldOutGroupHasNoSayInItsPrediction(t *testing.T) {
	folds, predicted, err := line(5, 6, 7, 100).HoldOut()
	if err != nil || len(folds) != 4 || predicted[3] != 8 {
		t.Errorf("got %v, %v; want the last to continue the line", predicted, err)
	}
}
