package record

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is the accepted chance of seeing a difference where there is none: intervals are 95%.
const Alpha = 0.05

// Ratio is one mean over another, with its uncertainty. The interval is Student's, on the logarithm
// of the ratio.
type Ratio struct {
	Value   float64
	stderr  float64 // of log(Value)
	freedom float64 // 0 if there were too few trials for an interval
}

// RatioOf compares a measure in two cells. If both ran the same seeds, it pairs their trials, which
// cancels the randomness that they share. It reports false unless every trial gave a value and both means
// are positive.
func RatioOf(measure Measure, top, bottom *Cell) (Ratio, bool) {
	sameSeeds := slices.EqualFunc(top.Trials, bottom.Trials, func(a, b Trial) bool { return a.Seed == b.Seed })
	a, b := measure.Of(top), measure.Of(bottom)
	meanA, meanB := a.Mean(), b.Mean()
	if !a.Complete() || !b.Complete() || meanA <= 0 || meanB <= 0 {
		return Ratio{}, false
	}
	ratio := Ratio{Value: meanA / meanB}
	nA, nB := float64(len(a.Values)), float64(len(b.Values))
	switch {
	case nA < 2 || nB < 2:
	case sameSeeds:
		var differences Sample
		for i := range a.Values {
			differences.add(a.Values[i]/meanA-b.Values[i]/meanB, true)
		}
		ratio.stderr, ratio.freedom = differences.Stdev()/math.Sqrt(nA), nA-1
	default:
		varA, varB := math.Pow(a.Stdev()/meanA, 2)/nA, math.Pow(b.Stdev()/meanB, 2)/nB
		ratio.stderr, ratio.freedom = math.Sqrt(varA+varB), nA+nB-2
		if spread := varA*varA/(nA-1) + varB*varB/(nB-1); spread > 0 {
			ratio.freedom = (varA + varB) * (varA + varB) / spread // Welch and Satterthwaite
		}
	}
	return ratio, true
}

// Interval returns the range that holds the true ratio with probability 1 - alpha. It reports false
// if a cell had only one trial.
func (r Ratio) Interval(alpha float64) (low, high float64, ok bool) {
	if !(r.freedom >= 1) {
		return 0, 0, false
	}
	// The floor keeps rounding in a sum from counting as a difference; the cap keeps the ends finite.
	const rounding, widest = 1e-9, 20
	t := distuv.StudentsT{Sigma: 1, Nu: r.freedom}.Quantile(1 - alpha/2)
	reach := math.Exp(min(t*r.stderr+rounding, widest))
	return r.Value / reach, r.Value * reach, true
}

// Differs reports whether the interval leaves out 1.
func (r Ratio) Differs(alpha float64) bool {
	low, high, ok := r.Interval(alpha)
	return ok && (low > 1 || high < 1)
}

// SpeedUp is how many times better the other cell is than the base.
func (p Pair) SpeedUp(measure Measure) (Ratio, bool) {
	if measure.HigherIsBetter {
		return RatioOf(measure, p.Other, p.Base)
	}
	return RatioOf(measure, p.Base, p.Other)
}
