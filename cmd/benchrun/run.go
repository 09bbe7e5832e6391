package main

import (
	"github.com/spf13/cobra"

	"allocbench/internal/runner"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [SCENARIO]",
		Short: "Run a scenario, and write its tables and plots",
		Long: `Run a built-in scenario or a YAML file; flags override it. With neither, one application asks an idle
cluster of 3 nodes for 2, 20, 50 and 100 containers, under both allocators, on the model.`,
		Example: `  benchrun run --nodes 300 --containers 400 --container-memory 8g
  benchrun run yarn-7327 --format markdown
  benchrun run --containers 100 --sweep nodes=3,10,30,100
  benchrun run --conf /etc/hadoop/conf --hadoop 3.3 --nodes 300 --queue etl
  benchrun run --history /var/log/hadoop-yarn --conf /etc/hadoop/conf --from 08:00 --to 11:00
  benchrun run --target model,hadoop --containers 20`,
	}
	flags, output := addScenarioFlags(cmd), addOutputFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := flags.load(args)
		if err != nil {
			return err
		}
		checked, err := checkedByReplay(cmd, s, "")
		if err != nil {
			return err
		}
		experiment, err := runner.Prepare(s)
		if err == nil {
			experiment, err = experiment.BothEnds()
		}
		if err != nil {
			return err
		}
		for _, cell := range experiment.Cells {
			if len(cell.Published) > 0 && flags.reshapes() {
				experiment.Notes = append(experiment.Notes, "Flags have changed the scenario, and the published figures are those of the original.")
			}
		}
		return output.produce(cmd, experiment.Scenario.Name, checked(experiment.Run))
	}
	return cmd
}
