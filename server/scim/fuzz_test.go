package scim

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"halofy-agent/server/store"
)

// A filter that is taken selects by exactly one value, and never everyone.
func FuzzFilter(f *testing.F) {
	for _, seed := range []string{
		`userName Eq "ada@example.com"`, `emails[type eq "work"].value eq "a\"b"`, `userName eq "a" or userName eq "b"`,
		`externalId eq ""`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, filter string) {
		q, err := parseFilter(filter)
		if err != nil || filter == "" {
			return
		}
		values := slices.DeleteFunc([]string{q.UserName, q.ExternalID, q.Email}, func(s string) bool { return s == "" })
		if len(values) != 1 {
			t.Fatalf("it selects by %+v", q)
		}
		quoted, _ := json.Marshal(values[0])
		if again, err := parseFilter("userName eq " + string(quoted)); err != nil || again.UserName != values[0] {
			t.Fatalf("%s reads back as %+v, %v", quoted, again, err)
		}
	})
}

// What a user's or a patch's attributes say does not depend on chance, and nobody is shut out unless they say so.
func FuzzAttributes(f *testing.F) {
	f.Add([]byte(`{"userName":"ada","Active":"False","emails":[{"value":"a@example.com","primary":"True"}]}`))
	f.Add([]byte(`{"urn:ietf:params:scim:schemas:core:2.0:User:externalId":"a","active":null}`))
	f.Add([]byte(`{"active":false,"Active":true,"ACTIVE":true}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		outcome := func() string {
			sent, u := attributes{}, store.User{Active: true}
			if json.Unmarshal(body, &sent) != nil || sent.apply(&u) != nil {
				return "refused"
			}
			if !u.Active && !bytes.Contains(bytes.ToLower(body), []byte("false")) {
				t.Fatal("it deactivates")
			}
			return fmt.Sprint(u, sent.address(u.UserName))
		}
		first := outcome()
		for range 20 {
			if again := outcome(); again != first {
				t.Fatalf("it gives %s, and then %s", first, again)
			}
		}
	})
}
