package meter

import (
	"time"

	"allocbench/allocator/cluster"
)

// askTimes remembers when an application last asked under each key. Most grants answer its latest
// ask, so that one is kept out of the map.
type askTimes struct {
	any      bool
	latest   cluster.AskKey
	latestAt time.Duration
	earlier  map[cluster.AskKey]time.Duration
}

func (t *askTimes) set(key cluster.AskKey, at time.Duration) {
	if t.any && key != t.latest {
		if t.earlier == nil {
			t.earlier = map[cluster.AskKey]time.Duration{}
		}
		t.earlier[t.latest] = t.latestAt
	}
	t.any, t.latest, t.latestAt = true, key, at
}

func (t *askTimes) get(key cluster.AskKey) (at time.Duration, asked bool) {
	if key == t.latest {
		return t.latestAt, t.any
	}
	at, asked = t.earlier[key]
	return at, asked
}
