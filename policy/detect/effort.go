package detect

// maxEffort bounds the search of one body. It is counted in steps rather than timed, so that a body gives the same
// result on a busy machine. Two MiB of source or logs take under a third of it; thousands of secrets take it all.
const maxEffort = 150_000_000

// What each step counts toward maxEffort: roughly its nanoseconds.
const (
	leadCost      = 150
	traceCost     = 30
	readByteCost  = 3
	matchCost     = 1000
	matchByteCost = 80
	stopwordCost  = 12
)

// Unsearched is the kind of a whole body that was given up on. Any part of it may be a secret.
const Unsearched = "too-many-secrets"

func unsearched(body string) Finding { return Finding{Kind: Unsearched, Class: Secret, End: len(body)} }

// finder searches one body.
type finder struct {
	*ruleSet
	own    *Patterns
	effort int
}

func (f *finder) exhausted() bool { return f.effort > maxEffort }
