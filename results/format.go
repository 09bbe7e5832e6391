package results

import (
	"io"
	"slices"
	"strings"

	"allocbench/internal/doc"
	"allocbench/internal/input"
)

// Format is a way to print results.
type Format string

// The formats.
const (
	Table    Format = "table"
	Markdown Format = "markdown"
	CSV      Format = "csv"
	JSON     Format = "json"
	Benchfmt Format = "benchfmt"
)

// ParseFormat reads the value of --format.
func ParseFormat(name string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains([]Format{Table, Markdown, CSV, JSON, Benchfmt}, format) {
		return "", input.Errorf("unknown format %q; use table, markdown, csv, json or benchfmt", name)
	}
	return format, nil
}

// Write prints the run. A command with no cells, only Sections, prints through it too.
func (r *Run) Write(w io.Writer, format Format) error {
	switch format {
	case JSON:
		return r.writeJSON(w)
	case Markdown:
		return doc.WriteMarkdown(w, r.printed()...)
	case CSV:
		if r.SectionsOnly || len(r.Cells) == 0 {
			return doc.WriteCSV(w, r.printed()...)
		}
		return doc.WriteCSV(w, doc.NewSection("", r.flatTable().Block()))
	case Benchfmt:
		return r.writeBenchfmt(w)
	}
	return doc.WriteText(w, r.printed()...)
}

// opening is what a reader must know before any table.
func (r *Run) opening() doc.Section {
	opening := doc.NewSection("", doc.Text(r.Assumption))
	if !r.SectionsOnly || r.Finding != "" {
		opening.Add(doc.Text(r.Conclusion()))
	}
	opening.Add(doc.List(r.Caveats()...))
	return opening
}

func (r *Run) printed() []doc.Section {
	sections := append([]doc.Section{r.opening()}, r.Sections...)
	if r.SectionsOnly {
		return sections
	}
	return append(sections, r.tables(false)...)
}
