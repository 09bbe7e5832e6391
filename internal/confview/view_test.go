package confview_test

import (
	"testing"

	"allocbench/internal/confview"
	"allocbench/internal/hadoopconf"
	"allocbench/internal/input"
	"allocbench/internal/settings"
)

func TestAUserGetsAtMostTheQueuesMaximum(t *testing.T) {
	for factor, want := range map[string]float64{"0.25": 0.25, "2": 0.5, "10000": 0.5, "1e38": 0.5} {
		values := settings.New(settings.DefaultVersion)
		for key, value := range map[string]string{
			settings.QueueUserLimitFactor.Name("root.default"): factor, settings.QueueMaximumCapacity.Name("root.default"): "50",
		} {
			if err := values.Set(key, value, input.Place{}); err != nil {
				t.Fatal(err)
			}
		}
		view, err := confview.New(confview.Input{Values: values, Report: &hadoopconf.Report{}})
		if err != nil {
			t.Fatal(err)
		}
		if got := view.Queues[1].PerUser; got.Fraction == nil || *got.Fraction != want {
			t.Errorf("a factor of %s gives %+v, want the fraction %v", factor, got, want)
		}
	}
}
