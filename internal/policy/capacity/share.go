package capacity

import "allocbench/allocator/cluster"

// Share is what a queue is configured to have of one partition.
type Share struct {
	Capacity  Vector
	Maximum   Vector
	AMPercent float32 // a fraction, despite Hadoop's name for it
}

// Form is the way in which a capacity is written. The order is that in which forms are served.
type Form uint8

// The forms of capacity.
const (
	Absolute Form = iota
	Percent
	Weight
)

// Part is a capacity in one resource: an amount, a percentage from 0 to 100, or a weight.
type Part struct {
	Form  Form
	Value float64
}

// Vector is a capacity in memory, vcores and the extras. Outside [Config.VectorMode] all its parts
// have one form, and only Absolute ones differ in value.
type Vector [cluster.Dimensions]Part

// Uniform returns the same capacity in every resource.
func Uniform(form Form, value float64) (v Vector) {
	for i := range v {
		v[i] = Part{form, value}
	}
	return v
}

// Form returns the form of the vector's memory.
func (v Vector) Form() Form { return v[0].Form }

// Amounts returns the vector's Absolute parts. As in Hadoop, without memory there are none.
func (v Vector) Amounts() cluster.Resources {
	var amounts [cluster.Dimensions]int64
	for i, part := range v {
		if part.Form == Absolute {
			amounts[i] = int64(part.Value)
		}
	}
	if amounts[0] == 0 {
		return cluster.Resources{}
	}
	return cluster.FromArray(amounts)
}

// Fraction returns a Percent vector as a fraction of 1, and 0 for the other forms.
func (v Vector) Fraction() float32 {
	if v.Form() != Percent {
		return 0
	}
	return float32(v[0].Value) / 100
}

// WrittenMaximum returns the share's maximum in resources, given its parent's. Only a share whose
// capacity is in resources inherits one.
func (s Share) WrittenMaximum(parents cluster.Resources) cluster.Resources {
	if own := s.Maximum.Amounts(); !own.IsZero() || s.Capacity.Amounts().IsZero() {
		return own
	}
	return parents
}
