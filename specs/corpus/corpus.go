// Package corpus makes up texts with secrets and personal data in them, and texts that only look so, and
// scores a detector on them. The shapes, contexts and labels are model-written. Values come from a seed, so none
// is anyone's and none is in the repository. Check digits are worked out here, apart from the detector's code.
package corpus

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"

	"halofy-agent/policy/detect"
)

// Group is one row of the report. In its contexts, § stands for the value.
type Group struct {
	Name string
	// Class is what the values are, or "" if they are harmless.
	Class detect.Class
	// Hard marks what the detector is not built to find.
	Hard bool

	contexts []string
	values   []func(maker) string
}

// Score says in how many of a group's texts the detector took out the whole value, or if that
// is harmless, found anything at all.
type Score struct {
	Group
	Texts, Found int
	// Wrong has the texts that went the other way.
	Wrong []string
}

// Measure tries a number of texts of each group, in equal parts as they are, in JSON, and in JSON in JSON.
func Measure(detector *detect.Detector, seed uint64, texts int) []Score {
	m := maker{rand.New(rand.NewPCG(seed, seed))} //nolint:gosec // the same seed has to give the same texts
	var scores []Score
	for _, group := range slices.Concat(secrets(), personal(), harmless()) {
		score := Score{Group: group, Texts: texts}
		for i := range texts {
			value := pick(m, group.values...)(m)
			text := strings.ReplaceAll(pick(m, group.contexts...), "§", value)
			found := finds(detector, text, value, group.Class, i%3)
			if found {
				score.Found++
			}
			if found == (group.Class == "") {
				score.Wrong = append(score.Wrong, text)
			}
		}
		scores = append(scores, score)
	}
	return scores
}

func finds(detector *detect.Detector, text, value string, class detect.Class, layers int) bool {
	for range layers {
		wrapped, _ := json.Marshal(map[string]string{"stdout": "ok\n" + text})
		quoted, _ := json.Marshal(value)
		text, value = string(wrapped), string(quoted[1:len(quoted)-1])
	}
	found, start := detector.Find(text), strings.Index(text, value)
	if layers > 0 {
		found = detector.FindJSON([]byte(text))
	}
	return slices.ContainsFunc(found, func(f detect.Finding) bool {
		return class == "" || f.Class == class && f.Start <= start && start+len(value) <= f.End
	})
}
