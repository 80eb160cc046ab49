// Command detection takes the figures in docs/detection.md: recall on a generated corpus, and what is found in
// folders of real source code, which it only reads.
//
//	go run ./specs/detection "$(go env GOROOT)/src" "$(go env GOMODCACHE)"
package main

import (
	"flag"
	"fmt"
	"os"

	"halofy-agent/policy/detect"
	"halofy-agent/specs/corpus"
)

func main() {
	seed := flag.Uint64("seed", 1, "the seed of the corpus")
	texts := flag.Int("texts", 3000, "how many texts of each group to make")
	list := flag.Bool("list", false, "also print each miss, and each finding in the folders, with its value")
	flag.Parse()

	detector := detect.New()
	fmt.Printf("| Group | Should be | Found, of %d |\n|---|---|---|\n", *texts)
	for _, score := range corpus.Measure(detector, *seed, *texts) {
		want := "found"
		if score.Class == "" {
			want = "left alone"
		}
		fmt.Printf("| %s | %s | %d (%.1f%%) |\n", score.Name, want, score.Found, 100*float64(score.Found)/float64(*texts))
		for _, text := range score.Wrong {
			if *list && !score.Hard {
				fmt.Printf("wrong\t%q\n", text)
			}
		}
	}
	for _, folder := range flag.Args() {
		s := survey{detector: detector, list: *list}
		if err := s.run(folder); err != nil {
			fmt.Fprintln(os.Stderr, "detection:", err)
			os.Exit(1)
		}
	}
}
