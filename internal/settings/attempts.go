package settings

// MasterAttempts is the cluster's limit on the attempts of a master.
var MasterAttempts = Int(YarnSite, "yarn.resourcemanager.am.max-attempts", 2,
	"Attempts of a master. At 1 a master that is preempted, or whose node is lost, is not started again.").Check(AtLeast(1)).AtStartup()
