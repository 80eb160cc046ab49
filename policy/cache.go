package policy

import (
	"hash/maphash"
	"sync"
)

// maxCached is far more situations than one device is in at a time.
const maxCached = 256

// situation is all of the input but the tool call and the budget.
type situation struct {
	Standing
	moment   string
	daysSeen int
	found    Found
}

// cache remembers a stage's verdicts. It is keyed by a seeded hash, so that it
// does not keep alive the payloads that a situation's strings were cut from.
type cache struct {
	seed     maphash.Seed
	mu       sync.Mutex
	verdicts map[cacheKey]verdict
}

// cacheKey has the layer too, since the default rules run under the settings of each.
type cacheKey struct {
	situation uint64
	layer     *layer
}

func newCache() *cache {
	return &cache{seed: maphash.MakeSeed(), verdicts: map[cacheKey]verdict{}}
}

// get returns a verdict that the caller must not change.
func (c *cache) get(s situation, l *layer, evaluate func() verdict) verdict {
	key := cacheKey{maphash.Comparable(c.seed, s), l}
	c.mu.Lock()
	v, known := c.verdicts[key]
	c.mu.Unlock()
	if known {
		return v
	}
	if v = evaluate(); v.fleeting {
		return v
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.verdicts) == maxCached {
		clear(c.verdicts)
	}
	c.verdicts[key] = v
	return v
}
