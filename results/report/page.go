package report

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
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

type pageFigure struct {
	Title  string
	Source template.URL
}

func writePage(w io.Writer, run *results.Run, figures []plots.Figure) error {
	page, err := template.New("page").Funcs(template.FuncMap{"line": doc.Line, "sections": sectionsHTML}).Parse(pageSource)
	if err != nil {
		return err
	}
	embedded := make([]pageFigure, len(figures))
	for i, figure := range figures {
		embedded[i] = pageFigure{figure.Title, template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(figure.SVG))}
	}
	return page.Execute(w, map[string]any{
		"Run":     run,
		"Tables":  tables.Sections(record.Measured(run.Cells), true),
		"Figures": embedded,
		"Context": []doc.Section{doc.NewSection("", doc.Text(run.Assumption), doc.List(run.Caveats()...), doc.Text(oneParagraph(run.About)))},
		"Inputs":  []doc.Section{settings(run), reproduction(run)},
	})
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
