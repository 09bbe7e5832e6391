package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"allocbench/internal/doc"
	"allocbench/internal/scenario"
)

func newScenariosCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "scenarios [NAME]",
		Short: "List the built-in scenarios, or print one to edit",
		Example: `  benchrun scenarios
  benchrun scenarios three-apps > mine.yaml`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(scenario.Builtins(), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listScenarios(cmd.OutOrStdout())
			}
			file, err := scenario.Builtin(args[0])
			if err == nil {
				_, err = cmd.OutOrStdout().Write(file)
			}
			return err
		},
	}
}

func listScenarios(w io.Writer) error {
	table := doc.NewTable("scenario", "about")
	for _, name := range scenario.Builtins() {
		s, err := scenario.Load(name)
		if err != nil {
			return err
		}
		firstSentence, _, _ := strings.Cut(s.About, ". ")
		table.Row(name, strings.TrimSuffix(firstSentence, "."))
	}
	return doc.WriteText(w, doc.NewSection("", table.Block()))
}
