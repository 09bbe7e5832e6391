package conform

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allocbench/internal/input"
	"allocbench/internal/settings"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func stored(t testing.TB) (transcripts []Transcript) {
	paths, err := filepath.Glob("testdata/*.json")
	must(t, err)
	for _, path := range paths {
		transcript, err := Read(path)
		must(t, err)
		transcripts = append(transcripts, transcript)
	}
	return transcripts
}

func TestModelMatchesTranscripts(t *testing.T) {
	for _, transcript := range stored(t) {
		model, err := transcript.OnModel()
		must(t, err)
		family, _ := transcript.family()
		if mismatch := family.Compare(transcript.Outcome, model); mismatch != nil {
			t.Errorf("%s: %s", transcript.Name, mismatch.Text)
		}
	}
}

func TestGeneratedCasesCanBePlayed(t *testing.T) {
	for _, c := range AllCases(settings.DefaultVersion, 1, 200) {
		if fault := c.check(); fault != nil {
			t.Fatalf("%s: %v", c.Name, fault)
		}
		if _, err := c.OnModel(); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
	}
}

func read(t testing.TB, name string) Transcript {
	t.Helper()
	transcript, err := Read(filepath.Join("testdata", name+".json"))
	must(t, err)
	return transcript
}

func TestEachCapacityRuleDecidesAStoredTranscript(t *testing.T) {
	report, err := Replay(slices.DeleteFunc(stored(t), func(t Transcript) bool { return t.Family != "" && t.Family != capacityFamily.Name })...)
	must(t, err)
	for _, rule := range report.Families[0].Rules {
		if rule.Decided == 0 {
			t.Errorf("no transcript depends on the rule %q", rule.Name)
		}
	}
}

func TestARuleIsCountedOnlyWhereItDecides(t *testing.T) {
	report, err := Replay(read(t, "two-queues"))
	must(t, err)
	var decided []string
	for _, rule := range report.Families[0].Rules {
		if rule.Decided > 0 {
			decided = append(decided, rule.Name)
		}
	}
	if want := []string{"per-heartbeat limits", "percent capacities", "queue ordering", "reservations"}; !slices.Equal(decided, want) {
		t.Errorf("the rules that decided are %q, want %q", decided, want)
	}
}

func TestEveryDifferenceIsAMismatch(t *testing.T) {
	final := func(change func(*Holding)) func(*Outcome) {
		return func(o *Outcome) {
			holding := o.Final["B"]
			change(&holding)
			o.Final["B"] = holding
		}
	}
	for want, change := range map[string]func(*Outcome){
		"round 1, heartbeat of node 2: Hadoop grants A on node 2": func(o *Outcome) { o.Grants[1].App = "A" },
		"Hadoop grants A on node 3 (1024":                         func(o *Outcome) { o.Grants[0].Node = 3 },
		"Hadoop grants A on node 1 (512 MB":                       func(o *Outcome) { o.Grants[0].MB = 512 },
		"round 7, heartbeat of node 3: Hadoop grants nothing":     func(o *Outcome) { o.Grants = o.Grants[:len(o.Grants)-1] },
		"Hadoop reserves nothing more, the model B on node 2":     func(o *Outcome) { o.Reservations = nil },
		"Hadoop unreserves B on node 2, the model nothing":        func(o *Outcome) { o.Unreserved = o.Reservations },
		`"killed":1`:               final(func(h *Holding) { h.Killed = 1 }),
		`"queue":"root.c"`:         final(func(h *Holding) { h.Queue = "root.c" }),
		`"reserved_mb":1}`:         final(func(h *Holding) { h.ReservedMB = 1 }),
		"0 containers are pending": func(o *Outcome) { o.Pending = 0 },
	} {
		transcript := read(t, "two-queues")
		change(&transcript.Outcome)
		report, err := Replay(transcript)
		must(t, err)
		if report.Err() == nil || !strings.Contains(report.Failures[0].Text, want) {
			t.Errorf("want a mismatch with %q, got %s", want, compactJSON(report.Failures))
		}
	}
}

// The stand-in for Hadoop here ignores queue maximums.
func TestAMismatchShrinksToItsCause(t *testing.T) {
	record := func(c Case) (Transcript, error) {
		other := c.Clone()
		unset(".maximum-capacity")(&other)
		outcome, err := other.OnModel()
		return Transcript{c, outcome}, err
	}
	for _, c := range capacityFamily.Cases(settings.DefaultVersion, 1, 30) {
		whole, err := record(c)
		must(t, err)
		model, err := c.OnModel()
		must(t, err)
		if mismatch := EveryGrant(whole.Outcome, model); mismatch != nil {
			small, _, err := shrink(whole, mismatch, record)
			must(t, err)
			if len(small.Steps) > len(whole.Steps)/3 || !strings.Contains(compactJSON(small.Config), "maximum-capacity") {
				t.Errorf("%d steps shrank to:\n%s", len(whole.Steps), small.format())
			}
			return
		}
	}
	t.Fatal("no case has a queue maximum that binds")
}

func TestPackingIsToldFromSpreading(t *testing.T) {
	var same, packed *Spread
	for _, c := range asyncFamily.Cases(settings.DefaultVersion, 1, 20) {
		async, err := c.OnModel()
		must(t, err)
		c.Set(settings.AsyncEnable.Name(), false)
		c.Set(settings.OffSwitchPerHeartbeat.Name(), 100)
		sync, err := c.OnModel()
		must(t, err)
		same, packed = same.with(async, async), packed.with(async, sync)
	}
	if same.differs() || !packed.differs() {
		t.Errorf("against itself: %s\nagainst packed nodes: %s", same.describe().Text, packed.describe().Text)
	}
}

func TestACaseIsSteppedOnHeartbeatsUnlessItSaysOtherwise(t *testing.T) {
	for written, want := range map[string]bool{"": false, "true": true} {
		c := Case{Hadoop: "3.5", Config: map[string]string{}}
		if written != "" {
			c.Set(settings.AsyncEnable.Name(), written)
		}
		setup, err := c.cluster()
		must(t, err)
		if onHadoop := settings.AsyncEnable.Get(setup.Settings); onHadoop != want || c.async() != want {
			t.Errorf("with %q, async is %v on Hadoop and %v in the model", written, onHadoop, c.async())
		}
	}
}

func TestCasesOfOneNameAreRefusedBeforeHadoopStarts(t *testing.T) {
	c := read(t, "two-queues").Case
	if _, err := Run(t.Context(), []Case{c, c}, Options{Record: t.TempDir()}); !input.IsError(err) {
		t.Errorf("got %v", err)
	}
}
