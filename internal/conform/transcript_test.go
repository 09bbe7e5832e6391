package conform

import (
	"bytes"
	"strings"
	"testing"

	"allocbench/internal/input"
)

const sample = `{
"name": "sample",
"config": {"yarn.scheduler.capacity.node-locality-delay": "1"},
"nodes": [{"mb": 4096, "vcores": 4}],
"steps": [
  {"op": "submit", "app": "A", "user": "ann"},
  {"op": "ask", "app": "A", "mb": 1024, "vcores": 1, "count": 1},
  {"op": "rounds", "count": 1}],
"grants": [[1, 1, "A", 1024, 1, 0, 0]],
"final": {"A": {"containers": 1, "mb": 1024, "vcores": 1, "per_node": [1]}}
}`

func TestFaultsInATranscriptAreNamedWithTheirLine(t *testing.T) {
	for _, test := range []struct{ old, new, want string }{
		{`"sample"`, `"../sample"`, "t.json:2: a transcript needs a name"},
		{`"name": "sample"`, `"name": "sample", "family": "capacty"`, "t.json:2: unknown family"},
		{`delay": "1"`, `dely": "1"`, "t.json:3: unknown setting"},
		{`"mb": 4096`, `"mb": "4g"`, "t.json:4: mb cannot be this string"},
		{`"mb": 4096`, `"mb": 4096, "gpus": 1`, "t.json:4: node 1: gpus need"},
		{`"user"`, `"usr"`, `t.json:6: a transcript has no field "usr"`},
		{`"ask", "app": "A"`, `"ask", "app": "B"`, `t.json:7: step 2: no earlier step submits an application "B"`},
		{`"count": 1},`, `"count": 1, "prefer": [2]},`, "t.json:7: step 2: the preferred node 2"},
		{`"count": 1},`, `"count": 1, "count": 2},`, `t.json:7: "count" is given twice`},
		{`"rounds"`, `"round"`, `t.json:8: step 3: unknown op "round"`},
		{`"rounds", "count": 1`, `"rounds", "count": 1000000000`, "t.json:8: step 3: count must be"},
		{`"rounds", "count": 1`, `"lose_node", "node": 2`, "t.json:8: step 3: node 2 is not in the cluster"},
		{`1024, 1, 0, 0]`, `1024]`, "t.json:9: a grant is [round,"},
		{`1024, 1, 0, 0]`, `1024, 1, 0, null]`, "t.json:9: a grant is [round,"},
		{`[1]}}`, `[1]}},`, "t.json:11: malformed JSON"},
		{sample, `[]`, "t.json:1: a transcript is one JSON object"},
	} {
		_, err := parse("t.json", []byte(strings.Replace(sample, test.old, test.new, 1)))
		if !input.IsError(err) || !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("with %s: got %v, want %s", test.new, err, test.want)
		}
	}
}

// FuzzTranscript checks that whatever is read can be replayed, and is written as it was read.
func FuzzTranscript(f *testing.F) {
	f.Add([]byte(sample))
	for _, name := range []string{"dominant-calculator", "multi-node-reservations", "gpus", "lost-node", "node-labels"} {
		f.Add(read(f, name).format())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		transcript, err := parse("t.json", data)
		if err != nil {
			if !input.IsError(err) {
				t.Fatalf("not an input error: %v", err)
			}
			return
		}
		_, err = Replay(transcript)
		must(t, err)
		again, err := parse("t.json", transcript.format())
		must(t, err)
		if !bytes.Equal(again.format(), transcript.format()) {
			t.Errorf("written as\n%s\nbut then as\n%s", transcript.format(), again.format())
		}
	})
}
