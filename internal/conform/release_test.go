package conform

import "testing"

func TestEachOlderReleaseHasTranscriptsThatNeedItsOwnRules(t *testing.T) {
	needed := map[[2]string]bool{}
	for _, transcript := range stored(t) {
		release, family := transcript.Hadoop, transcript.Family
		transcript.Hadoop = "3.4.1"
		if model, err := transcript.OnModel(); err == nil && release < "3.4" && EveryGrant(transcript.Outcome, model) != nil {
			needed[[2]string{release, family}] = true
		}
	}
	for _, release := range []string{"2.10.2", "3.1.4", "3.2.4", "3.3.6"} {
		for _, family := range []string{"capacity", "fair"} {
			if !needed[[2]string{release, family}] {
				t.Errorf("every %s transcript of %s also matches under the rules of 3.4", family, release)
			}
		}
	}
}
