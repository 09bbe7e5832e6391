package doc

// Length is Duration for a reader, who counts long times in minutes and hours.
func Length(seconds float64) string {
	switch {
	case seconds >= 2*3600 || seconds <= -2*3600:
		return Number(seconds/3600) + " h"
	case seconds >= 600 || seconds <= -600:
		return Number(seconds/60) + " min"
	}
	return Duration(seconds)
}

// Memory writes MB as GB or TB.
func Memory(mb float64) string {
	if mb >= 1<<20 {
		return Number(mb/(1<<20)) + " TB"
	}
	return Number(mb/(1<<10)) + " GB"
}
