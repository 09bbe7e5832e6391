package capacity

import (
	"errors"
	"fmt"

	"allocbench/internal/input"
	policy "allocbench/internal/policy/capacity"
	"allocbench/internal/scheduler"
	"allocbench/internal/settings"
)

const maxWeight = 10000

// shareKeys returns the keys of a capacity and a maximum in a partition, and the scope that they
// take after the queue.
func shareKeys(label string) (guarantee, limit *settings.Key[settings.Share], within []string) {
	if label == "" {
		return settings.QueueCapacity, settings.QueueMaximumCapacity, nil
	}
	return settings.LabelCapacity, settings.LabelMaximumCapacity, []string{label}
}

// sharePlaces returns where a configured queue's capacity and maximum in a partition were set.
func sharePlaces(v *settings.Values, path, label string) (guarantee, limit input.Place) {
	guaranteeKey, limitKey, within := shareKeys(label)
	scope := append([]string{path}, within...)
	return guaranteeKey.Place(v, scope...), limitKey.Place(v, scope...)
}

func inPartition(label string) string {
	if label == "" {
		return ""
	}
	return fmt.Sprintf(" for the label %q", label)
}

func (s source) shares() error {
	s.q.Shares = map[string]policy.Share{}
	if err := s.share(""); err != nil {
		return err
	}
	for _, scope := range s.scopes {
		for _, label := range s.labels[scope] {
			if _, done := s.q.Shares[label]; done {
				continue
			}
			if err := s.share(label); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s source) share(label string) error {
	q := s.q
	guaranteeKey, limitKey, within := shareKeys(label)
	guarantee, limit := read(s, guaranteeKey, within...), read(s, limitKey, within...)
	all := settings.Share{Part: settings.Part{Suffix: "%", Number: 100}}
	switch {
	case q.Parent == nil:
		guarantee.value = all
		if label != "" {
			limit.value = all
		}
	case guarantee.isSet:
	case s.flexible():
		guarantee.value.Part = settings.Part{Suffix: "w", Number: 1}
	case label == "" && q.Path == "root.default" && !settings.Queues.IsSet(s.v, root):
		guarantee.value = all
	}
	if label == "" && limit.value.Vector == nil && limit.value.Number == -1 {
		limit.value = all
	}

	var share policy.Share
	var err error
	if share.Capacity, err = s.vector(guarantee.value); err != nil {
		return guarantee.at.Errorf("the capacity of queue %s%s %w", q.Path, inPartition(label), err)
	}
	share.Maximum, err = s.vector(limit.value)
	for _, part := range share.Maximum {
		if part.Form == policy.Weight {
			err = errors.New("cannot be a weight; use a percentage or resources")
		}
	}
	if err != nil {
		return limit.at.Errorf("the maximum-capacity of queue %s%s %w", q.Path, inPartition(label), err)
	}

	masters := settings.MaxAMPercent.Get(s.v)
	if s.flexible() {
		masters = 1
	} else if q.Created && s.release.Capacity.TemplatesHideDefaults {
		masters = settings.MaxAMPercent.Default(s.v.Version())
	}
	masters = read(s, settings.QueueMaxAMPercent).or(masters)
	if label != "" {
		masters = read(s, settings.LabelMaxAMPercent, label).or(masters)
	}
	share.AMPercent = float32(masters)
	q.Shares[label] = share
	return nil
}

// vector checks a capacity as written against the Hadoop version and queue mode, and resolves its resource names.
func (s source) vector(written settings.Share) (policy.Vector, error) {
	if written.Vector == nil {
		part, err := s.part("", written.Part)
		return policy.Uniform(part.Form, part.Value), err
	}
	var vector policy.Vector
	if !s.release.AbsoluteCapacities {
		return vector, fmt.Errorf("is in resources, which Hadoop %s cannot read; that needs 3.1", s.v.Version())
	}
	for i, name := range scheduler.ResourceNames(s.c.Extras) {
		if i >= 2 && s.release.Capacity.TwoAbsolutes {
			break
		}
		var err error
		if vector[i], err = s.part(name, written.Vector[name]); err != nil {
			return vector, err
		}
		if vector[i].Form != policy.Absolute && !s.c.VectorMode {
			return vector, fmt.Errorf("has a percentage or weight inside brackets; that needs Hadoop 3.4 and %s=false", settings.LegacyQueueMode.Name())
		}
	}
	if vector[0].Value == 0 { // without memory, Hadoop drops the rest
		return policy.Vector{}, nil
	}
	return vector, nil
}

func (s source) part(resource string, written settings.Part) (policy.Part, error) {
	number := float64(float32(written.Number))
	switch written.Suffix {
	case "%":
		if number < 0 || number > 100 {
			return policy.Part{}, fmt.Errorf("is %v; a percentage must be from 0 to 100", written.Number)
		}
		return policy.Part{Form: policy.Percent, Value: number}, nil
	case "w":
		if !s.release.Weights {
			return policy.Part{}, fmt.Errorf("is a weight, which Hadoop %s cannot read; that needs 3.4", s.v.Version())
		}
		if number < 0 || number > maxWeight {
			return policy.Part{}, fmt.Errorf("is %vw; a weight must be from 0 to %d", written.Number, maxWeight)
		}
		return policy.Part{Form: policy.Weight, Value: number}, nil
	}
	return policy.Part{Form: policy.Absolute, Value: float64(scheduler.Count(s.v, resource, written.Quantity))}, nil
}
