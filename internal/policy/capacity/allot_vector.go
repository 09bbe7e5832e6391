package capacity

import (
	"math"

	"allocbench/allocator/cluster"
)

// divideByResource is Hadoop's arithmetic when legacy queue mode is off. Each resource is divided
// on its own: amounts first, percentages of the rest, then weights of what remains. See ResourceCalculationDriver.calculateResources.
func (a *allotter) divideByResource(q *QueueConfig, parent Allotment) []Allotment {
	guarantees := make([][cluster.Dimensions]int64, len(q.Children))
	maximums := make([][cluster.Dimensions]int64, len(q.Children))
	for resource := range cluster.Dimensions {
		d := a.newDivision(q, parent, resource)
		for _, form := range [...]Form{Absolute, Percent, Weight} {
			d.pool = d.left
			for i, child := range q.Children {
				share, configured := child.Shares[a.label]
				if !configured || share.Capacity[resource].Form != form {
					continue
				}
				maximum := d.maximum(share.Maximum[resource])
				guarantee := min(d.guarantee(share.Capacity[resource]), maximum)
				if resource > 0 && guarantees[i][0] == 0 || guarantee > d.left && q.Creation == LegacyCreation {
					guarantee = 0
				}
				guarantee = min(guarantee, d.left)
				d.left -= guarantee
				guarantees[i][resource], maximums[i][resource] = int64(guarantee), int64(maximum)
			}
		}
	}
	parts := make([]Allotment, len(q.Children))
	for i := range parts {
		parts[i] = a.withFractions(cluster.FromArray(guarantees[i]), cluster.FromArray(maximums[i]), parent)
	}
	return parts
}

// division is the sharing out of one resource among one parent's children.
type division struct {
	total, parent, parentMaximum float64
	pool                         float64 // what was left when the current form's turn came
	left                         float64
	weights                      float64
	scale                        float64 // below 1 if the children's amounts exceed the parent's
}

func (a *allotter) newDivision(q *QueueConfig, parent Allotment, resource int) division {
	d := division{
		total:         float64(a.total.Array()[resource]),
		parent:        float64(parent.Guarantee.Array()[resource]),
		parentMaximum: float64(parent.Maximum.Array()[resource]),
		scale:         1,
	}
	d.left = d.parent
	var amounts float64
	for _, child := range q.Children {
		switch part := child.Shares[a.label].Capacity[resource]; part.Form {
		case Absolute:
			amounts += part.Value
		case Weight:
			d.weights += part.Value
		}
	}
	if amounts > d.parent && q.Creation != LegacyCreation {
		d.scale = float64(float32(d.parent) / float32(amounts))
	}
	return d
}

// guarantee keeps Hadoop's order of operations, which decides the last unit.
func (d *division) guarantee(part Part) float64 {
	if d.parent == 0 || part.Value == 0 {
		return 0
	}
	ofParent := d.pool / d.parent
	switch {
	case part.Form == Absolute:
		return math.Floor(d.scale * ofParent * part.Value)
	case part.Form == Percent:
		return math.Floor(d.total * (d.parent / d.total * ofParent * part.Value / 100))
	case part.Value == d.weights:
		return d.pool
	}
	return math.Round(d.total * (d.parent / d.total * ofParent * (part.Value / d.weights)))
}

func (d *division) maximum(part Part) float64 {
	maximum := math.Floor(part.Value)
	if part.Form == Percent && d.total > 0 {
		maximum = math.Floor(d.total * (d.parentMaximum / d.total * part.Value / 100))
	}
	if maximum == 0 {
		return d.parentMaximum
	}
	return min(maximum, d.parentMaximum)
}
