package explain

import (
	"fmt"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/doc"
	"allocbench/internal/reason"
	"allocbench/internal/record"
	"allocbench/internal/runner"
	"allocbench/internal/settings"
)

// finding is the answer in two sentences, for whoever fared worst.
func finding(s *subject, where string, a advice) string {
	text := "In the model, " + story(s)
	if where != "" {
		text = "In the model (" + where + "), " + story(s)
	}
	if len(a.helps) == 0 {
		return text
	}
	return fmt.Sprintf("%s With %s, %s.", text, summary(a.helps[0].edits), gain(s, a.helps[0].after))
}

func story(s *subject) string {
	end := "for good"
	if s.cutOff {
		end = "when the trial is cut off"
	}
	since := "after it is submitted"
	if s.inSnapshot {
		since = "after the snapshot"
	}
	switch obstacles := s.obstacles(); {
	case s.isQueue:
		return fmt.Sprintf("a container in %s waits %s on average%s.", s.name, doc.Duration(s.seconds), mostly(obstacles, s))
	case s.typical.Refusal != "" && s.containers == 0:
		return fmt.Sprintf("%s is refused (%s).", s.name, s.lasting.Cause)
	case !s.started && s.lasting != nil:
		return fmt.Sprintf("%s does not start: it is held by %s %s.", s.name, s.lasting.Cause, end)
	case s.lasting != nil:
		return fmt.Sprintf("%s gets %s of %s: the rest are held back by %s %s.",
			s.name, doc.Count(s.containers), doc.Plural(s.requested, "container"), s.lasting.Cause, end)
	case !s.met:
		return fmt.Sprintf("%s has its containers after %s%s, but %s are killed and it keeps %s.",
			s.name, doc.Duration(s.seconds), mostly(obstacles, s), doc.Count(s.typical.Killed), doc.Count(s.containers))
	case s.seconds == 0:
		return s.name + " is not waiting: it has all that it asked for."
	case s.requested == 0:
		return fmt.Sprintf("%s starts %s %s%s.", s.name, doc.Duration(s.seconds), since, mostly(obstacles, s))
	default:
		return fmt.Sprintf("%s has its %s running %s %s%s.",
			s.name, doc.Plural(s.requested, "container"), doc.Duration(s.seconds), since, mostly(obstacles, s))
	}
}

func mostly(obstacles []record.Wait, s *subject) string {
	if len(obstacles) == 0 {
		return ""
	}
	return fmt.Sprintf(" (%s of the wait is %s)", doc.Percent(float64(obstacles[0].Seconds/s.waited())), obstacles[0].Cause)
}

func gain(before, after *subject) string {
	switch {
	case before.started != after.started && before.requested == 0:
		return "it starts"
	case before.containers != after.containers && before.containers == 1:
		return "1 container becomes " + doc.Count(after.containers)
	case before.containers != after.containers:
		return doc.Plural(before.containers, "container") + " become " + doc.Count(after.containers)
	case before.started != after.started:
		return "it starts"
	}
	return fmt.Sprintf("%s becomes %s", doc.Duration(before.seconds), doc.Duration(after.seconds))
}

func section(cell *runner.Cell, s *subject, where string, a advice, inFinding bool) doc.Section {
	title := "Why " + s.name + " waits"
	if s.isQueue {
		title = "Why applications in " + s.name + " wait"
	}
	if where == "" {
		where = cell.Allocator
	}
	section := doc.NewSection(fmt.Sprintf("%s (model, %s)", title, where))
	if !inFinding {
		section.Add(doc.Text(story(s)))
	}
	states := slices.Clone(s.waits)
	if s.lasting != nil {
		states = append(states, *s.lasting)
	}
	header := "mean time"
	if s.isQueue {
		header = "per application"
	}
	table := doc.NewTable("waiting for", header, "share", "setting")
	var arithmetic []string
	for i, state := range states {
		r, lasting := account(cell, s, state), i == len(s.waits)
		time, share := doc.Duration(state.Seconds), doc.Percent(float64(state.Seconds/s.waited()))
		if lasting {
			time = "the rest"
		}
		if s.lasting != nil {
			share = "" // of a whole that has no end
		}
		table.Row(string(state.Cause), time, share, shortKey(r.Key))
		if r.Text != "" && (lasting || (s.lasting == nil && state.Seconds >= s.waited()*notableShare)) {
			arithmetic = append(arithmetic, fmt.Sprintf("%s: %s%s", state.Cause, r.Text, whereSet(cell, r.Key)))
		}
	}
	if s.lasting == nil {
		table.Row("in all", doc.Duration(s.waited()), doc.Percent(1), "")
	}
	if len(states) > 0 {
		section.Add(table.WithoutBlankColumns().Block())
	}
	section.Add(doc.List(slices.Concat(arithmetic, remarks(cell, s))...))
	section.Add(adviceBlocks(s, a)...)
	return section
}

// whereSet names a key in full, with the line that sets it.
func whereSet(cell *runner.Cell, key string) string {
	if key == "" {
		return ""
	}
	if entry, set := cell.Settings.Entry(key); set && entry.Place.File != "" {
		return fmt.Sprintf(" See %s (%s).", key, entry.Place)
	}
	return fmt.Sprintf(" See %s.", key)
}

// remarks are what the user should know of an application, whether or not it cost time.
func remarks(cell *runner.Cell, s *subject) []string {
	remarks := slices.Clone(s.typical.Notes)
	request, _ := cell.Listed.Request(s.name, &cell.Cluster)
	if request.Size.VCores > 1 && !cell.Scheduler().CountsVCores(cell.Settings) {
		remarks = append(remarks, fmt.Sprintf("The default resource calculator schedules by memory alone: each container asks for %d vcores and is recorded with 1, "+
			"so a node can run more tasks than it has vcores.%s", request.Size.VCores, whereSet(cell, settings.ResourceCalculator.Name())))
	}
	return remarks
}

func adviceBlocks(s *subject, a advice) []doc.Block {
	var blocks []doc.Block
	if len(a.helps) > 0 {
		var items []string
		for _, t := range a.helps {
			item := summary(t.edits) + ": " + gain(s, t.after)
			if t.after.lasting != nil && t.after.lasting.Cause != cluster.MasterLost {
				item += fmt.Sprintf(", and then %s binds", t.after.lasting.Cause)
			}
			items = append(items, strings.Join(append([]string{item}, t.losers...), "; ")+".")
		}
		blocks = append(blocks, doc.Text("What helps, from running it again with each change:"), doc.List(items...),
			doc.Text("The first of those, in full:"), doc.Code(lines(a.helps[0].edits)))
	}
	var useless []string
	for _, t := range a.useless {
		useless = append(useless, summary(t.edits))
	}
	switch {
	case len(useless) > 0:
		blocks = append(blocks, doc.Text("Tried alone, to no clear gain: "+strings.Join(useless, "; ")+"."))
	case len(a.helps) == 0 && len(s.obstacles()) > 0:
		blocks = append(blocks, doc.Text("No scheduler setting that benchrun knows removes this."))
	}
	return blocks
}

// lines gives each edit as key=value, under a comment that says which line it replaces.
func lines(edits []reason.Edit) string {
	var text []string
	for _, e := range edits {
		declaration, _, declared := settings.Lookup(e.Key)
		switch {
		case e.Place.Line > 0:
			text = append(text, fmt.Sprintf("# change %s", doc.Line(e.Place.String())))
		case declared:
			text = append(text, fmt.Sprintf("# set in %s", declaration.File))
		default:
			text = append(text, "# in the application")
		}
		text = append(text, doc.Line(e.Key+"="+e.To))
	}
	return strings.Join(text, "\n")
}

func leftOut(others int, traced bool) doc.Section {
	if traced {
		return doc.NewSection("", doc.Textf("%s waited less; report.html has them all.", doc.Plural(others, "other queue")))
	}
	return doc.NewSection("", doc.Textf("%s fared no worse; --app NAME explains any one.", doc.Plural(others, "other application")))
}
