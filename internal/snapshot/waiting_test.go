package snapshot

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
)

func TestOnlyTheLimitIsKeptOfADiagnostic(t *testing.T) {
	const inactive, active = "Application is added to the scheduler and is not yet activated. ", "Application is Activated, waiting for resources to be assigned for AM. "
	for diagnostic, want := range map[string]Waiting{
		inactive + "Queue`s AM resource limit exceeded.  Details : AM Partition = secret":              {Reported: cluster.AMLimit},
		inactive + "User`s AM resource limit exceeded. ":                                               {Reported: cluster.UserAMLimit},
		inactive + "The user secret has reached the maximum limit of runnable applications.":           {Reported: cluster.AppLimit},
		inactive + " (Resource request: <memory:1024, vCores:1> exceeds maximum AM resource allowed).": {Reported: cluster.AMLimit, Activated: true},
		inactive + "exceeds current queue or its parents maximum resource allowed). Max share":         {Reported: cluster.QueueMax, Activated: true},
		active + "User capacity has reached its maximum limit.":                                        {Reported: cluster.UserLimit, Activated: true},
		active + " Last Node which was processed for the application : a.secret.example:8041":          {Activated: true},
		"a secret that no release writes":                                                              {},
	} {
		field := "'diagnostics': '" + strings.ReplaceAll(diagnostic, "`", `\u0027`) + "', 'user': 'bo'"
		got, err := Read(nil, terse.with("apps.json", strings.Replace(terse["apps.json"], "'user': 'bo'", field, 1)).write(t, t.TempDir()))
		if err != nil {
			t.Fatal(err)
		}
		if app := got.Apps[1]; app.Reported != want.Reported || app.Activated != want.Activated {
			t.Errorf("%s: got %+v, want %+v", diagnostic, app.Waiting, want)
		}
		if all, _ := json.Marshal([]any{got.Apps, got.Notes}); strings.Contains(string(all), "secret") {
			t.Errorf("text came through: %s", all)
		}
	}
}

func TestOnlyTheKindOfFaultIsKeptOfAHealthReport(t *testing.T) {
	for report, want := range map[string]string{
		"1/1 local-dirs usable space is below configured utilization percentage/no more usable space [ /secret ]": "(disks are too full; see",
		"1/1 local-dirs are bad: /secret":        "(local or log directories are full or have failed)",
		`checking\nERROR: cannot reach a.secret`: "(the health script reports an error)",
		"secret":                                 "(see healthReport in nodes.json)",
	} {
		nodes := fmt.Sprintf(`{'nodes': {'node': [{'id': 'a.secret:1', 'state': 'UNHEALTHY', 'healthReport': '%s'}, {'id': 'b', 'state': 'secret'}]}}`, report)
		_, err := Read(nil, terse.with("nodes.json", nodes).write(t, t.TempDir()))
		none, is := errors.AsType[*NoNodesError](err)
		if !is || !input.IsError(err) || len(none.Waiting) != 2 || !strings.Contains(err.Error(), "1 node is UNHEALTHY "+want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: error %v, want %q", report, err, want)
		}
	}
}
