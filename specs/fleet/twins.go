package fleet

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/server/vault"
	"halofy-agent/server/words"
)

// blockEvents is as in the store's index of words.
const blockEvents = 1 << 14

// twin adds the copies to f.Devices, and fills the table twins with what SQL cannot work out for them:
// their public keys, their people's wrapped keys, and under the number 0, the index's hashes.
func (c *copier) twin(f *Fleet, dir string, times int) {
	master, err := vault.Load(filepath.Join(dir, "master.key"))
	if c.err = cmp.Or(c.err, err); c.err != nil {
		return
	}
	var rows [][]any
	hasher := words.NewHasher(master.Derive("search words"))
	for word, last := range map[string]int{
		"person:": c.last["people"] * times, "block:": c.last["events"] * times / blockEvents,
	} {
		for id := range last + 1 {
			rows = append(rows, []any{0, fmt.Sprint(word, id), hasher.Hash(fmt.Sprint(word, id)), nil})
		}
	}
	for _, person := range c.pairs(`SELECT uid, data_key FROM people`) {
		key, err := master.Unwrap([]byte(person[1]), person[0])
		c.err = cmp.Or(c.err, err)
		for n := 1; n < times; n++ {
			rows = append(rows, []any{n, person[0], "", master.Wrap(key, fmt.Sprint(person[0], ".", n))})
		}
	}
	first := f.Devices
	for n := 1; n < times; n++ {
		for _, d := range first {
			twin := d.twin(n)
			f.Devices = append(f.Devices, twin)
			rows = append(rows, []any{n, protocol.KeyOf(d.Key), protocol.KeyOf(twin.Key), nil},
				[]any{n, protocol.KeyOf(d.AccountKey), protocol.KeyOf(twin.AccountKey), nil})
		}
	}
	c.exec(`CREATE TEMP TABLE twins (n BIGINT, was TEXT` + c.either(``, ` COLLATE "C"`) +
		`, becomes TEXT, wrapped BYTEA, PRIMARY KEY (n, was))`)
	for chunk := range slices.Chunk(rows, 25) {
		values := make([]string, len(chunk))
		for i := range chunk {
			values[i] = fmt.Sprintf("($%d, $%d, $%d, $%d)", 4*i+1, 4*i+2, 4*i+3, 4*i+4)
		}
		c.exec(`INSERT INTO twins VALUES `+strings.Join(values, ", "), slices.Concat(chunk...)...)
	}
	c.exec(`ANALYZE twins`)
}

func (d *Device) twin(n int) *Device {
	twin := *d
	twin.Key, twin.AccountKey = newKey(), newKey()
	twin.Heartbeat.Accounts = slices.Clone(d.Heartbeat.Accounts)
	if d.Person != "" {
		twin.Person = strings.Replace(d.Person, "@", fmt.Sprint(".", n, "@"), 1)
		twin.account().Key = protocol.KeyOf(twin.AccountKey)
	}
	return &twin
}
