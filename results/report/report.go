// Package report writes a run's folder: results.json, the plots and report.html.
package report

import (
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"allocbench/internal/outdir"
	"allocbench/plots"
	"allocbench/results"
)

// Save writes everything for a run into dir. The results go
// first, so that they survive a failure in the rest.
func Save(dir string, run *results.Run) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := run.Save(dir); err != nil {
		return err
	}
	return Render(dir, run)
}

// Render writes the plots and report.html, which follow from the results, and leaves results.json alone.
func Render(dir string, run *results.Run) error {
	figures, err := plots.Draw(run)
	if err != nil {
		return err
	}
	return WritePage(dir, runPage(run, figures))
}

// WritePage writes report.html into dir, with each of its figures beside it as SVG and PNG.
func WritePage(dir string, page Page) error {
	var files errgroup.Group // so that they wait for the disk together
	write := func(name string, content func(io.Writer) error) {
		files.Go(func() error { return outdir.WriteFile(filepath.Join(dir, name), content) })
	}
	for _, figure := range page.Figures {
		write(figure.Name+".svg", verbatim(figure.SVG))
		write(figure.Name+".png", verbatim(figure.PNG))
	}
	write(FileName, page.write)
	return files.Wait()
}

func verbatim(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// FileName is the report inside a run's folder.
const FileName = outdir.ReportName
