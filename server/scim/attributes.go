package scim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// attributes is what a request says of a user, by the one spelling of each name.
type attributes map[string]json.RawMessage

// attribute returns that spelling. A name may be in any case, and may start with its schema.
func attribute(name string) string {
	return strings.TrimPrefix(store.Fold(name), strings.ToLower(core+"User:"))
}

// UnmarshalJSON adds the attributes of an object.
func (a *attributes) UnmarshalJSON(data []byte) error {
	var spelt map[string]json.RawMessage
	err := json.Unmarshal(data, &spelt)
	if *a == nil {
		*a = attributes{}
	}
	folded := attributes{}
	for name, value := range spelt {
		if other, twice := folded[attribute(name)]; twice && !bytes.Equal(other, value) {
			return fmt.Errorf("it gives %.80q two values", attribute(name))
		}
		folded[attribute(name)] = value
	}
	maps.Copy(*a, folded)
	return err
}

func (a attributes) apply(u *store.User) error {
	for name, into := range map[string]*string{"username": &u.UserName, "externalid": &u.ExternalID} {
		if value, sent := a[name]; sent && json.Unmarshal(value, into) != nil {
			return admin.Refuse(protocol.InvalidRequest, "userName and externalId are strings; send them in quotes")
		}
	}
	if value, sent := a["active"]; sent {
		active, known := truth(value)
		if !known {
			return admin.Refuse(protocol.InvalidRequest, "active is neither true nor false; send one of them")
		}
		u.Active = active
	}
	return nil
}

// truth reads a boolean, which Entra ID sends as the string "True" or "False".
func truth(value json.RawMessage) (is, known bool) {
	word := strings.ToLower(strings.Trim(string(value), `"`))
	return word == "true", word == "true" || word == "false"
}

// address returns the primary address, or else the one for work, or else the user's name.
func (a attributes) address(userName string) string {
	var emails []struct {
		Value, Type string
		Primary     json.RawMessage
	}
	_ = json.Unmarshal(a["emails"], &emails) // without them, the name must be an address
	var primary, work, other string
	for _, email := range emails {
		if is, _ := truth(email.Primary); is {
			primary = email.Value
		}
		if other = cmp.Or(other, email.Value); strings.EqualFold(email.Type, "work") {
			work = email.Value
		}
	}
	if strings.Contains(userName, "@") {
		other = ""
	}
	return cmp.Or(primary, work, other, userName)
}
