package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"allocbench/results"
)

// The formats of a command that measures times, and of one that does not.
var (
	allFormats   = []string{"table", "markdown", "csv", "json", "benchfmt"}
	tableFormats = []string{"table", "markdown", "csv", "json"}
)

// formatFlag is --format.
type formatFlag struct {
	results.Format
	choices []string
}

func addFormatFlag(cmd *cobra.Command, choices []string) *formatFlag {
	flag := &formatFlag{results.Table, choices}
	cmd.Flags().Var(flag, "format", "`NAME`: "+flag.listChoices())
	completeWith(cmd, "format", choices...)
	return flag
}

func (f *formatFlag) listChoices() string {
	last := len(f.choices) - 1
	return strings.Join(f.choices[:last], ", ") + " or " + f.choices[last]
}

func (f *formatFlag) String() string { return string(f.Format) }
func (f *formatFlag) Type() string   { return "string" }

func (f *formatFlag) Set(name string) (err error) {
	if f.Format, err = results.ParseFormat(name); err != nil || !slices.Contains(f.choices, f.String()) {
		return errors.New("use " + f.listChoices())
	}
	return nil
}
