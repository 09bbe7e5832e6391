package phrase

import (
	"fmt"
	"strings"

	"allocbench/internal/doc"
	"allocbench/internal/outdir"
	"allocbench/internal/record"
)

// Remarks gathers sentences about cells, so that one that holds for several is said once.
type Remarks struct {
	texts []string
	cells map[string][]*record.Cell
}

// Add records a sentence about a cell, unless it is empty.
func (r *Remarks) Add(c *record.Cell, text string) {
	if text == "" {
		return
	}
	if r.cells == nil {
		r.cells = map[string][]*record.Cell{}
	}
	if r.cells[text] == nil {
		r.texts = append(r.texts, text)
	}
	r.cells[text] = append(r.cells[text], c)
}

// AddApps adds the refusals and notes of a cell's applications.
func (r *Remarks) AddApps(c *record.Cell) {
	typical, _ := c.TypicalTrial()
	for _, app := range typical.Apps {
		if app.Refusal != "" {
			r.Add(c, app.Name+" was refused: "+app.Refusal)
		}
		for _, note := range app.Notes {
			r.Add(c, app.Name+": "+note)
		}
	}
}

// List returns the sentences, each after the names of its cells unless it holds for all.
func (r *Remarks) List(all []*record.Cell) []string {
	const most = 20
	var items []string
	for _, text := range r.texts[:min(len(r.texts), most)] {
		if where := Cells(r.cells[text], all); where != "" {
			text = "[" + where + "] " + text
		}
		items = append(items, text)
	}
	if len(r.texts) > most {
		items = append(items, fmt.Sprintf("%s more; %s has them all.", doc.Count(len(r.texts)-most), outdir.ResultsName))
	}
	return items
}

// Cells names some of the cells by as few axes as pick out exactly those.
func Cells(some, all []*record.Cell) string {
	axes := record.Varying(all)
	exact := func(axes record.Axes) bool {
		keys := map[string]bool{}
		for _, c := range some {
			keys[axes.Key(c)] = true
		}
		return len(record.Where(all, func(c *record.Cell) bool { return keys[axes.Key(c)] })) <= len(some)
	}
	for _, axis := range record.Varying(all) {
		if fewer := axes.Except(axis); exact(fewer) {
			axes = fewer
		}
	}
	const most = 4
	var names []string
	groups := axes.Group(some)
	for _, group := range groups[:min(len(groups), most)] {
		names = append(names, Label(axes, group[0]))
	}
	if len(groups) > most {
		names = append(names, fmt.Sprintf("and %d more", len(groups)-most))
	}
	if len(axes) == 1 {
		return strings.Join(names, ", ")
	}
	return strings.Join(names, "; ")
}
