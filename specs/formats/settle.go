//go:build unix

package formats

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/collectors/device"
)

// Settle makes the unpacked device this machine's and this account's, points it at a server, and
// takes away its age. Otherwise the programs would rightly take it for a cloned disk, and let its
// queue and content expire. It uses none of the product's readers or writers, which are on trial.
func (e Expected) Settle(server string) error {
	state, id := NewDevice().State(), strconv.Itoa(os.Geteuid())
	name := id
	if account, err := user.LookupId(id); err == nil {
		name = account.Username
	}
	fingerprint, _ := device.Fingerprint(context.Background()) // a machine with none compares none
	now := time.Now().Format(time.RFC3339Nano)

	folder, snapshot := state+"/private/accounts/"+id, state+"/public/accounts/"+id+".json"
	var err error
	if id != e.Account {
		err = errors.Join(os.Rename(state+"/private/accounts/"+e.Account, folder),
			os.Rename(state+"/public/accounts/"+e.Account+".json", snapshot))
	}
	return errors.Join(err,
		Set(state+"/private/device.json", "fingerprint", fingerprint),
		Set(state+"/private/device.json", "server", server),
		Set(state+"/public/device.json", "server", server),
		Set(NewDevice().Home(".config", "halofy", "halofyctl.json"), "server", server),
		Set(folder+"/account.json", "id", id),
		Set(folder+"/account.json", "name", name),
		Set(folder+"/account.json", "confirmed", now),
		Set(snapshot, "account", name),
		Set(snapshot, "first_seen", now),
		requeue(folder, time.Since(e.Made)),
	)
}

// Set changes the first string of that name in a JSON file, and no other byte but those of its checksum.
func Set(path, name, value string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	at := regexp.MustCompile(`"` + name + `": ?("[^"]*")`).FindSubmatchIndex(text)
	if at == nil {
		return fmt.Errorf("%s has no %q", path, name)
	}
	text = fmt.Appendf(nil, "%s%q%s", text[:at[2]], value, text[at[3]:])
	if members, _, stamped := bytes.Cut(text, []byte(`,"crc":"`)); stamped {
		text = fmt.Appendf(nil, `%s,"crc":"%08x"}`, members, crc32.ChecksumIEEE(members))
	}
	return os.WriteFile(path, text, 0o600)
}

// requeue makes the records of an account's queue later by some time. See agent/queue for their layout.
func requeue(account string, later time.Duration) error {
	const header, lengthAt, queuedAt = 16, 8, 10
	record, err := os.ReadFile(account + "/account.json")
	member := gjson.GetBytes(record, "data.members.0")
	key, badKey := base64.StdEncoding.DecodeString(member.Get("queue_key").Str)
	block, badSize := aes.NewCipher(key)
	segments, _ := filepath.Glob(filepath.Join(account, member.Get("queue").Str, "*.log"))
	if err := errors.Join(err, badKey, badSize); err != nil {
		return err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	for _, segment := range segments {
		data, unreadable := os.ReadFile(segment)
		for rest := data; len(rest) > 0; {
			end := header + binary.BigEndian.Uint32(rest[lengthAt:])
			plain, err := aead.Open(nil, nil, rest[header:end], rest[:header])
			if err != nil {
				return err
			}
			binary.BigEndian.PutUint64(plain[queuedAt:], binary.BigEndian.Uint64(plain[queuedAt:])+uint64(later))
			copy(rest[header:], aead.Seal(nil, nil, plain, rest[:header]))
			rest = rest[end:]
		}
		err = errors.Join(err, unreadable, os.WriteFile(segment, data, 0o600))
	}
	return err
}
