package tune

import (
	"fmt"
	"slices"

	"allocbench/internal/doc"
	"allocbench/internal/record"
)

// asyncSection answers "should I turn async on?" or, where it is on, whether to keep it.
func (t *Tuner) asyncSection(a *advice) doc.Section {
	section := doc.NewSection("Should you turn async on?")
	isOn := t.space.allocator(a.present.at) == record.Async
	advised := t.space.allocator(a.recommended.at) == record.Async
	var verdict string
	switch {
	case len(t.allocators) == 1:
		verdict = "That was not weighed, since only " + t.allocators[0] + " was searched."
	case a.unproven != nil:
		verdict = "These trials cannot tell."
	case isOn && advised:
		verdict = "It is on already; keep it on."
	case isOn:
		verdict = "It is on now; turn it off."
	case advised:
		verdict = "Yes."
	default:
		verdict = "No."
	}
	if a.switched == nil {
		section.Add(doc.Text(verdict))
	} else if isOn {
		section.Add(doc.Text(verdict + " " + t.asyncEffect(a.switched.reading, a.present.reading)))
	} else {
		section.Add(doc.Text(verdict + " " + t.asyncEffect(a.present.reading, a.switched.reading)))
	}
	if best := t.bestWith(record.Sync); best != nil && !isOn && len(t.space.changed(best.at)) > 0 && t.objective.worthwhile(t.tried[0], best) {
		if advised {
			section.Add(doc.Textf("Without async, other settings reach %s; --allocator sync gives them.", t.objective.format(best.seconds)))
		} else if a.recommended.reading != a.present.reading {
			section.Add(doc.Textf("The advice reaches %s without it.", t.objective.format(a.recommended.seconds)))
		}
	}
	if deprecation := t.cell.Scheduler().Facts().AsyncDeprecation; deprecation != "" {
		section.Add(doc.Text(deprecation))
	} else if isOn || advised || a.switched != nil && t.objective.worthwhile(a.present.reading, a.switched.reading) {
		section.Add(defectBlocks(t.cell.Settings.Version())...)
	}
	return section
}

// asyncEffect says what async alone saves and costs.
func (t *Tuner) asyncEffect(off, on *reading) string {
	o := t.objective
	text := fmt.Sprintf("On its own, async takes %s from %s to %s", o.name(), o.format(off.seconds), o.format(on.seconds))
	if saved := off.seconds - on.seconds; !o.steady && saved > 0 && o.format(off.seconds) != doc.Never {
		text += ", which saves " + doc.Duration(saved)
	}
	text += fmt.Sprintf(". It keeps %.3f ResourceManager cores busy instead of %.3f, and %s of its proposals are rejected.", on.load, off.load, doc.Percent(on.rejected))
	if on.fairness < 1 {
		text += fmt.Sprintf(" Fairness between the applications is %.2f with it and %.2f without: the queue's ordering decides that.", on.fairness, off.fairness)
	}
	return text
}

// bestWith returns the best reading under one allocator, or nil.
func (t *Tuner) bestWith(allocator string) *reading {
	ranked := t.ranked()
	if i := slices.IndexFunc(ranked, func(r *reading) bool { return t.space.allocator(r.at) == allocator }); i >= 0 {
		return ranked[i]
	}
	return nil
}
