package report

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"

	"allocbench/internal/doc"
	"allocbench/internal/record"
	"allocbench/internal/view/phrase"
	"allocbench/internal/view/tables"
	"allocbench/plots"
	"allocbench/results"
)

//go:embed page.html
var pageSource string

// Page is a report, from top to bottom.
type Page struct {
	Title, Answer string
	Context       []doc.Section
	Figures       []plots.Figure // the first is shown before Sections, and the rest after
	Sections      []doc.Section
	Details       []doc.Section // each is folded away under its title
}

func runPage(run *results.Run, figures []plots.Figure) Page {
	return Page{
		Title: run.Name, Answer: run.Conclusion(), Figures: figures,
		Context:  []doc.Section{doc.NewSection("", doc.Text(run.Assumption), doc.List(run.Caveats()...), doc.Text(oneParagraph(run.About)))},
		Sections: slices.Concat(run.Sections, tables.Sections(record.Measured(run.Cells), true)),
		Details:  slices.Concat(run.Appendix, []doc.Section{settings(run), reproduction(run)}),
	}
}

func (p Page) write(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"line": doc.Line, "sections": sectionsHTML,
		"untitled": func(s doc.Section) []doc.Section { return []doc.Section{{Blocks: s.Blocks}} },
		"source": func(f plots.Figure) template.URL {
			return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(f.SVG))
		},
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	return page.Execute(w, p)
}

func oneParagraph(text string) string { return strings.Join(strings.Fields(text), " ") }

func sectionsHTML(sections []doc.Section) (template.HTML, error) {
	var out strings.Builder
	err := doc.WriteHTML(&out, sections...)
	return template.HTML(out.String()), err
}

func settings(run *results.Run) doc.Section {
	section := doc.NewSection("Effective settings")
	switch {
	case run.Rules != "" && run.Rules != run.Hadoop && run.Hadoop != "":
		section.Add(doc.Textf("Hadoop %s, under the defaults and rules of %s.", run.Hadoop, run.Rules))
	case run.Hadoop != "":
		section.Add(doc.Textf("The defaults and rules are those of Hadoop %s.", run.Hadoop))
	}
	table := doc.NewTable("setting", "value", "from")
	for _, setting := range run.Settings {
		table.Row(setting.Key, setting.Value, setting.Place)
	}
	if len(table.Rows) > 0 {
		section.Add(table.WithoutBlankColumns().Block())
	}
	if run.Scenario != "" {
		section.Add(doc.Text("The scenario, with all flags applied:"), doc.Code(run.Scenario))
	}
	return section
}

func reproduction(run *results.Run) doc.Section {
	section := doc.NewSection("To reproduce")
	if len(run.Command) > 0 {
		section.Add(doc.Code(doc.Command(run.Command)))
	}
	if machine := phrase.Host(run.Machine); machine != "" {
		section.Add(doc.Textf("It ran on %s.", machine))
	}
	return section
}
