package capacity

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	policy "allocbench/internal/policy/capacity"
	"allocbench/internal/settings"
)

// tolerance is how far from 100% siblings may add up, as a fraction.
const tolerance = 0.0005

// checkTree applies the rules that relate queues to each other.
func (b *builder) checkTree() error {
	leaves := map[string]string{}
	for q := range b.c.Queues() {
		if q.Leaf && !b.release.RepeatedLeafNames {
			if other, taken := leaves[q.Name]; taken {
				return settings.Queues.Place(b.v, q.Parent.Path).Errorf(
					"the leaves %s and %s have the same name, which Hadoop %s refuses; rename one", other, q.Path, b.v.Version())
			}
			leaves[q.Name] = q.Path
		}
		forms := formsAt(q)
		for _, label := range slices.Sorted(maps.Keys(q.Shares)) {
			if err := cmp.Or(b.checkAmounts(q, label), b.checkChildren(q, label, forms)); err != nil {
				return err
			}
		}
	}
	return nil
}

// exceeds compares as Hadoop does when it starts, before it has any nodes.
func (b *builder) exceeds(x, y cluster.Resources) bool {
	if b.c.Calculator == cluster.MemoryOnly {
		return x.Memory > y.Memory
	}
	return x != y && y.FitsIn(x)
}

func writtenMaximum(q *policy.QueueConfig, label string) cluster.Resources {
	if q == nil {
		return cluster.Resources{}
	}
	return q.Shares[label].WrittenMaximum(writtenMaximum(q.Parent, label))
}

func (b *builder) checkAmounts(q *policy.QueueConfig, label string) error {
	share, describe := q.Shares[label], b.c.Extras.Describe
	absolute := share.Capacity.Form() == policy.Absolute
	if !absolute && share.Maximum.Form() != policy.Absolute && label == "" {
		return nil
	}
	guaranteeAt, limitAt := sharePlaces(b.v, q.Path, label)
	if !b.c.VectorMode && absolute != (q.Shares[""].Capacity.Form() == policy.Absolute) {
		return cmp.Or(guaranteeAt, limitAt).Errorf("queue %s has its capacity in resources for some labels only; use one form for all", q.Path)
	}
	limit, parents := writtenMaximum(q, label), writtenMaximum(q.Parent, label)
	if !parents.IsZero() && b.exceeds(limit, parents) {
		return limitAt.Errorf("the maximum-capacity of queue %s%s, %s, is above its parent's, %s; lower it",
			q.Path, inPartition(label), describe(limit), describe(parents))
	}
	if guarantee := share.Capacity.Amounts(); !limit.IsZero() && b.exceeds(guarantee, limit) {
		return guaranteeAt.Errorf("the capacity of queue %s%s, %s, is above its maximum, %s; lower it",
			q.Path, inPartition(label), describe(guarantee), describe(limit))
	}
	return nil
}

// formOf returns the form of capacity that queues have in parent's partitions, and whether they mix forms.
// As in Hadoop, a capacity in resources hides the percentages before it.
func formOf(parent *policy.QueueConfig, queues ...*policy.QueueConfig) (form policy.Form, mixed bool) {
	var percent, weight, absolute bool
	labels := slices.Sorted(maps.Keys(parent.Shares))
	for _, q := range queues {
		for _, label := range labels {
			own := q.Shares[label].Capacity
			percent = percent || own.Fraction() > 0
			weight = weight || own.Form() == policy.Weight
			if !own.Amounts().IsZero() {
				absolute, percent = true, false
			}
		}
	}
	switch {
	case weight:
		return policy.Weight, percent || absolute
	case absolute:
		return policy.Absolute, percent
	}
	return policy.Percent, false
}

// forms are those of a parent's capacity and of its children's, over all of its partitions.
type forms struct {
	own, children policy.Form
	mixed         bool // the children have several
}

func formsAt(q *policy.QueueConfig) (f forms) {
	if len(q.Children) > 0 {
		f.own, _ = formOf(q, q)
		f.children, f.mixed = formOf(q, q.Children...)
	}
	return f
}

func (b *builder) checkChildren(q *policy.QueueConfig, label string, form forms) error {
	if len(q.Children) == 0 || b.c.VectorMode {
		return nil
	}
	var sum float32
	var amounts cluster.Resources
	for _, child := range q.Children {
		sum += child.Shares[label].Capacity.Fraction()
		amounts = amounts.Add(child.Shares[label].Capacity.Amounts()).Min(cluster.Unlimited())
	}
	guarantee := q.Shares[label].Capacity
	mayBeZero := form.own != policy.Percent || settings.QueueAllowZeroSum.Get(b.v, q.Path)

	var fault string
	switch isZero := sum <= tolerance; {
	case form.mixed:
		fault = "mix percentages, weights and resources; use one form for all"
	case q.Parent != nil && (form.children == policy.Absolute) != (form.own == policy.Absolute):
		fault = "must be in resources if, and only if, the parent's is"
	case !guarantee.Amounts().IsZero() && b.exceeds(amounts, guarantee.Amounts()):
		fault = fmt.Sprintf("add up to %s, more than the parent's %s", b.c.Extras.Describe(amounts), b.c.Extras.Describe(guarantee.Amounts()))
	case form.children != policy.Percent:
	case !isZero && math.Abs(float64(1-sum)) > tolerance, isZero && !mayBeZero && guarantee.Fraction() > tolerance:
		fault = fmt.Sprintf("add up to %.6g; they must add up to 100", sum*100)
	case !isZero && !mayBeZero && guarantee.Fraction() == 0:
		fault = "add up to 100 but the parent has none; give the parent a capacity, or the children 0"
	}
	if fault == "" {
		return nil
	}
	listing, at := b.listChildren(q, label)
	return at.Errorf("the capacities of the children of %s%s (%s) %s", q.Path, inPartition(label), listing, fault)
}

// listChildren shows the first children's capacities as written, and returns the place to point at.
func (b *builder) listChildren(q *policy.QueueConfig, label string) (string, input.Place) {
	const shown = 6
	key, _, within := shareKeys(label)
	var items []string
	var at input.Place
	for _, child := range q.Children[:min(shown, len(q.Children))] {
		entry, _ := b.v.Entry(key.Name(append([]string{child.Path}, within...)...))
		items = append(items, child.Name+" "+cmp.Or(entry.Value, "not set"))
		if at.File == "" || entry.Place.File != "" && entry.Place.Line == 0 { // a flag is the likelier culprit
			at = entry.Place
		}
	}
	if len(q.Children) > shown {
		items = append(items, "...")
	}
	own, _ := sharePlaces(b.v, q.Path, label)
	return strings.Join(items, ", "), cmp.Or(at, own, settings.Queues.Place(b.v, q.Path))
}
