package spark

import (
	"fmt"
	"strconv"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/reason"
	"allocbench/internal/settings"
)

func (Driver) Explain(sc reason.Scene) reason.Reason {
	assumed := func(key *settings.Key[time.Duration]) reason.Reason {
		return reason.Reason{Text: reason.StartUp[sc.Cause] + ". This is an assumed time, which benchrun calibrate fits to your event logs.", Key: key.Name()}
	}
	switch sc.Cause {
	case cluster.Submitting:
		return assumed(settings.SparkSubmit)
	case cluster.MasterStart:
		return assumed(settings.SparkMasterStart)
	case cluster.Launching:
		return assumed(settings.SparkExecutorLaunch)
	case cluster.Uncollected:
		return uncollected(sc)
	case cluster.NotAsking:
		if key := settings.SparkBacklogTimeout; settings.SparkDynamic.Get(sc.Settings) {
			return reason.Reason{
				Text: fmt.Sprintf("Dynamic allocation asks in steps of 1, 2, 4 and so on, one each %v while tasks wait.", key.Get(sc.Settings)), Key: key.Name(),
			}
		}
	}
	return reason.Reason{}
}

func uncollected(sc reason.Scene) reason.Reason {
	first, most := settings.SparkInitialInterval.Get(sc.Settings), settings.SparkHeartbeatInterval.Get(sc.Settings)
	calls, at := "", time.Duration(0)
	for pause, n := min(first, most), 0; n < 6; pause, n = min(2*pause, most), n+1 {
		at += pause
		calls += strconv.FormatFloat(at.Seconds(), 'f', -1, 64) + ", "
	}
	return reason.New(
		fmt.Sprintf("Spark learns of a grant only on its next call. Its pause doubles from %v up to %v, so it calls at %s... s.", first, most, calls),
		settings.SparkHeartbeatInterval.Name(), reason.Ladder(sc, settings.SparkHeartbeatInterval, nil, "1s", "500ms", "200ms"))
}
