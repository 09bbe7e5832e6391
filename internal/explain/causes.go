package explain

import (
	"allocbench/internal/reason"
	"allocbench/internal/record"
	"allocbench/internal/runner"
)

// account asks the scheduler, and then the application's driver, what stands behind a wait.
func account(cell *runner.Cell, s *subject, wait record.Wait) reason.Reason {
	in := reason.Scene{
		Wait: wait, Lasting: s.lasting != nil,
		Queue: s.typical.Queue, User: s.typical.User, IsQueue: s.isQueue, Started: s.started, Containers: s.containers, Requested: s.requested,
		Refusal: s.typical.Refusal, NoPreemption: s.typical.NoPreemption,
		Settings: cell.Settings, Nodes: cell.Nodes, Extras: cell.Extras, Allocator: cell.Allocator,
		AsyncKey: cell.AsyncKey(), CountsVCores: cell.Scheduler().CountsVCores(cell.Settings),
	}
	var explainers []reason.Explainer
	if in.Refusal == "" {
		explainers = append(explainers, cell.Scheduler().(reason.Explainer))
	}
	if request, listed := cell.Listed.Request(s.name, &cell.Cluster); listed && !s.isQueue {
		in.Request, in.Settings, explainers = request.Request, request.Settings, append(explainers, request.Driver)
	}
	for _, explainer := range explainers {
		if r := explainer.Explain(in); r.Text != "" {
			return r
		}
	}
	return in.Common()
}
