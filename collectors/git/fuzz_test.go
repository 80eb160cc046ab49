package git

import (
	"slices"
	"strings"
	"testing"
)

// A changed file is listed under its own name, whatever that looks like, and whatever came before it.
func FuzzStatus(f *testing.F) {
	f.Add("# branch.oid (initial)\x00# branch.head main\x00? new", "a b\n# branch.head x")
	f.Add("# branch.\x001 .M\x00u UU N... 1 2 3 4 a b c both", " ? ")
	f.Fuzz(func(t *testing.T, earlier, name string) {
		name = "f" + strings.ReplaceAll(name, "\x00", "")
		before, after := parse(earlier), parse(earlier+"\x001 .M N... 100644 100644 100644 a b "+name+"\x00")
		if after.Changed != before.Changed+1 || after.Branch != before.Branch ||
			after.Changed <= maxChanges && !slices.Equal(after.Changes, append(before.Changes, " M "+name)) {
			t.Fatalf("%+v became %+v", before, after)
		}
	})
}
