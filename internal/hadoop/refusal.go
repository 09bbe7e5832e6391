package hadoop

import (
	"errors"
	"regexp"

	"allocbench/allocator/cluster"
	"allocbench/internal/hadoop/ipc"
	"allocbench/internal/sim"
)

func isRefusal(err error) bool {
	_, refused := errors.AsType[*sim.Refusal](err)
	return refused
}

// asRefusal turns an exception that concerns one application into a Refusal.
func asRefusal(err error) error {
	remote, ok := errors.AsType[*ipc.RemoteError](err)
	if !ok {
		return err
	}
	switch remote.Class {
	case "InvalidLabelResourceRequestException":
		return &sim.Refusal{Cause: cluster.LabelRefused, Message: remote.Message}
	case "ApplicationAttemptNotFoundException", "InvalidToken":
		return &sim.Refusal{Cause: cluster.MasterLost, Message: remote.Message}
	case "InvalidResourceRequestException", "YarnException", "AccessControlException":
		return refusal(remote.Message)
	}
	return err
}

// Hadoop gives its reasons only in words.
var refusalWords = []struct {
	words *regexp.Regexp
	cause cluster.Cause
}{
	{regexp.MustCompile(`Invalid label resource request|InvalidLabelResourceRequest|label expression|node label not enabled`), cluster.LabelRefused},
	{regexp.MustCompile(`Invalid resource request|zero amount of resource`), cluster.MaxAllocation},
	{regexp.MustCompile(`already has \d+ applications|Maximum system application limit`), cluster.AppLimit},
}

func refusal(message string) *sim.Refusal {
	for _, known := range refusalWords {
		if known.words.MatchString(message) {
			return &sim.Refusal{Cause: known.cause, Message: message}
		}
	}
	return &sim.Refusal{Cause: cluster.QueueRefused, Message: message}
}
