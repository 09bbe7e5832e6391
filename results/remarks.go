package results

import (
	"fmt"
	"strings"

	"allocbench/internal/doc"
)

// remarks gathers sentences about cells, so that one that holds for several is said once.
type remarks struct {
	texts []string
	cells map[string][]*Cell
}

func (r *remarks) add(c *Cell, text string) {
	if text == "" {
		return
	}
	if r.cells == nil {
		r.cells = map[string][]*Cell{}
	}
	if r.cells[text] == nil {
		r.texts = append(r.texts, text)
	}
	r.cells[text] = append(r.cells[text], c)
}

// addApps adds what a cell's applications had to say for themselves.
func (r *remarks) addApps(c *Cell) {
	typical, _ := c.TypicalTrial()
	for _, app := range typical.Apps {
		if app.Refusal != "" {
			r.add(c, app.Name+" was refused: "+app.Refusal)
		}
		for _, note := range app.Notes {
			r.add(c, app.Name+": "+note)
		}
	}
}

// list returns the sentences, each after the names of its cells unless it holds for all.
func (r *remarks) list(all []*Cell) []string {
	const most = 20
	var items []string
	for _, text := range r.texts[:min(len(r.texts), most)] {
		if where := nameCells(r.cells[text], all); where != "" {
			text = "[" + where + "] " + text
		}
		items = append(items, text)
	}
	if len(r.texts) > most {
		items = append(items, fmt.Sprintf("%s more; %s has them all.", doc.Count(len(r.texts)-most), FileName))
	}
	return items
}

// nameCells names some of the cells by as few axes as pick out exactly those.
func nameCells(some, all []*Cell) string {
	axes := Varying(all)
	exact := func(axes Axes) bool {
		keys := map[string]bool{}
		for _, c := range some {
			keys[axes.Key(c)] = true
		}
		return len(Where(all, func(c *Cell) bool { return keys[axes.Key(c)] })) <= len(some)
	}
	for _, axis := range Varying(all) {
		if fewer := axes.Except(axis); exact(fewer) {
			axes = fewer
		}
	}
	const most = 4
	var names []string
	groups := axes.Group(some)
	for _, group := range groups[:min(len(groups), most)] {
		names = append(names, axes.Label(group[0]))
	}
	if len(groups) > most {
		names = append(names, fmt.Sprintf("and %d more", len(groups)-most))
	}
	if len(axes) == 1 {
		return strings.Join(names, ", ")
	}
	return strings.Join(names, "; ")
}
