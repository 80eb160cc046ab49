package fulltext

import (
	"math"
	"strings"
)

// Okapi BM25's constants. A memory is short and a passage is not, so length counts for less than usual.
const (
	saturation   = 1.2
	lengthWeight = 0.4
	usualLength  = 40 // words
)

// Score says by BM25 how well a row's terms answer a query. Wanted has the term of each
// of its words in the row's namespace, and counts in how many of all rows each word is.
func Score(terms string, wanted []string, counts []float64, rows int64) (score float64) {
	length := float64(len(terms)+1) / (termLength + 1)
	damping := saturation * (1 - lengthWeight + lengthWeight*length/usualLength)
	for word, term := range wanted {
		times := float64(strings.Count(terms, term))
		score += rarity(counts[word], rows) * times * (saturation + 1) / (times + damping)
	}
	return score
}

func rarity(count float64, rows int64) float64 {
	return math.Log(1 + (max(float64(rows)-count, 0)+0.5)/(count+0.5))
}
