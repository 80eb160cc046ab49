package transcript_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// history returns a recorded turn many times over, with 8 KB from one of its tools.
func history(p *profile, size int) string {
	output := strings.Repeat(`\tif err := run(ctx, \"name\"); err != nil { // a line of source code\n`, 115)
	turn := strings.ReplaceAll(p.recording(p.host.Spec().Reviewed[0]+"/transcript"), "tool-42", output)
	return strings.Repeat(turn, size/len(turn))
}

func drain(b *testing.B, p *profile) {
	for more := true; more; {
		batch, err := p.peek()
		if err != nil {
			b.Fatal(err)
		}
		p.cursor, more = batch.Cursor, batch.More
	}
}

func BenchmarkRead(b *testing.B) {
	RegisterTestingT(b)
	for name, newProfile := range profiles() {
		p := newProfile(b.TempDir(), "s")
		text := history(p, 32<<20)
		write(p.file, text)
		b.Run(name+"/history", func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				p.cursor = nil
				drain(b, p)
			}
		})
		b.Run(name+"/idle", func(b *testing.B) {
			for i := range 2000 { // other projects, or earlier days
				write(filepath.Join(filepath.Dir(p.file), "..", fmt.Sprint(i), "other.jsonl"), "")
			}
			drain(b, p)
			for b.Loop() {
				drain(b, p)
			}
		})
	}
}
