package tune

import (
	"strings"
	"testing"
)

func TestRanges(t *testing.T) {
	for text, want := range map[string]string{
		"1, 2,4":     "1 2 4",
		"1..128":     "1 2 4 8 16 32 64 128",
		"0..70":      "0 10 20 30 40 50 60 70",
		"0.1 .. 1.0": "0.1 0.14 0.19 0.27 0.37 0.52 0.72 1.0",
		"50ms..6.4s": "50ms 100ms 200ms 400ms 800ms 1600ms 3200ms 6.4s",
		"1010..1190": "1010 1100 1190",
		"9..1":       "",
		"1..-1":      "",
		"1..2s":      "",
		"a..b":       "",
	} {
		values, err := parseValues(text)
		if got := strings.Join(values, " "); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %q and %v, want %q", text, got, err, want)
		}
	}
}
