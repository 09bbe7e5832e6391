package mutant

import (
	"strings"
	"testing"
)

func TestRewriteSurvivesRenaming(t *testing.T) {
	for source, want := range map[string]string{
		"x := a.used < a.limit":                         "x := a.used <= a.limit",
		"x := q.held < // why\n q.most":                 "x := q.held <= q.most",
		"x := q.used < q.limit; y := q.other < q.thing": "x := q.used <= q.limit ; y := q.other < q.thing",
		"x := q.used < q.limit; y := r.used < r.limit":  "", // ambiguous
		"x := q.used < r.limit":                         "", // not a renaming
		"x := a.used > a.limit":                         "",
	} {
		files, got := map[string]string{"moved.go": source, "other.go": "z := 1"}, ""
		if path, err := rewrite(files, "a.used < a.limit", "a.used <= a.limit"); err == nil {
			got = strings.Join(strings.Fields(files[path]), " ")
		}
		if got != want {
			t.Errorf("%q became %q, want %q", source, got, want)
		}
	}
}
