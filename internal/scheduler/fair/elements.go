package fair

import "allocbench/internal/settings"

// The elements that hold one value, in the order in which they are written.
var (
	topElements = []settings.Declaration{
		settings.FairDefaultOrdering.Declaration(), settings.FairDefaultMaxResources.Declaration(),
		settings.FairDefaultMaxApps.Declaration(), settings.FairDefaultMaxAMShare.Declaration(),
		settings.FairDefaultUserMaxApps.Declaration(), settings.FairDefaultMinShareTimeout.Declaration(),
		settings.FairDefaultFairShareTimeout.Declaration(), settings.FairDefaultThreshold.Declaration(),
	}
	queueElements = []settings.Declaration{
		settings.FairWeight.Declaration(), settings.FairOrdering.Declaration(),
		settings.FairMinResources.Declaration(), settings.FairMaxResources.Declaration(),
		settings.FairMaxChildResources.Declaration(), settings.FairMaxContainer.Declaration(),
		settings.FairMaxApps.Declaration(), settings.FairMaxAMShare.Declaration(),
		settings.FairMinShareTimeout.Declaration(), settings.FairFairShareTimeout.Declaration(),
		settings.FairThreshold.Declaration(), settings.FairPreemptable.Declaration(),
		settings.FairSubmitACL.Declaration(), settings.FairAdminACL.Declaration(),
	}
)

// olderNames maps the other spellings that Hadoop accepts to today's.
var olderNames = map[string]string{
	"pool":                       "queue",
	"schedulingMode":             "schedulingPolicy",
	"defaultQueueSchedulingMode": "defaultQueueSchedulingPolicy",
}

// reservationSystem lists the elements that Hadoop reads but that have no bearing on a trial.
var reservationSystem = []string{
	"reservation-planner", "reservation-agent", "reservation-policy",
	"aclSubmitReservations", "aclListReservations", "aclAdministerReservations",
}
