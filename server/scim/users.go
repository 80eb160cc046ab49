package scim

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

func (v *service) location(id string) string { return v.URL + Prefix + "/Users/" + id }

func (v *service) resource(u store.User, err error) (object, error) {
	user := object{
		"schemas": []string{core + "User"}, "id": u.ID, "userName": u.UserName, "active": u.Active,
		"emails": []object{{"value": u.Email, "type": "work", "primary": true}},
		"meta":   object{"resourceType": "User", "created": u.Created, "location": v.location(u.ID)},
	}
	if u.ExternalID != "" {
		user["externalId"] = u.ExternalID
	}
	return user, err
}

func (v *service) list(r *http.Request, _ store.Actor) (object, error) {
	query := r.URL.Query()
	q, err := parseFilter(query.Get("filter"))
	if err != nil {
		return nil, err
	}
	start, _ := strconv.Atoi(query.Get("startIndex")) // what is not a number counts as 1
	start = max(start, 1)
	q.Skip, q.Count = start-1, admin.MaxPage
	if count, err := strconv.Atoi(query.Get("count")); err == nil {
		q.Count = min(max(count, 0), admin.MaxPage)
	}
	users, total, err := v.Store.Users(r.Context(), q)
	resources := make([]object, len(users))
	for i, u := range users {
		resources[i], _ = v.resource(u, nil)
	}
	return listOf(total, start, resources...), err
}

// parseFilter reads the one kind of filter that providers send: an attribute equal to a string.
func parseFilter(filter string) (q store.UserQuery, err error) {
	if filter == "" {
		return q, nil
	}
	if match := regexp.MustCompile(`(?i)^(.+) eq (".*")\s*$`).FindStringSubmatch(filter); match != nil {
		into := map[string]*string{
			"username": &q.UserName, "externalid": &q.ExternalID,
			"emails.value": &q.Email, `emails[type eq "work"].value`: &q.Email,
		}[attribute(match[1])]
		if into != nil && json.Unmarshal([]byte(match[2]), into) == nil && *into != "" && event.IsLabel(*into) {
			return q, nil
		}
	}
	return q, admin.Refuse(invalidFilter, `that filter is not served; use userName, externalId or emails.value, as in `+
		`userName eq "ada@example.com"`)
}

func (v *service) get(r *http.Request, _ store.Actor) (object, error) {
	return v.resource(v.Store.User(r.Context(), r.PathValue("id")))
}

func (v *service) create(r *http.Request, by store.Actor) (object, error) {
	var sent attributes
	if err := decode(r, &sent); err != nil {
		return nil, err
	}
	u := store.User{Active: true}
	if err := sent.apply(&u); err != nil {
		return nil, err
	}
	u.Email = sent.address(u.UserName)
	return v.resource(v.Store.AddUser(r.Context(), by, u))
}

// replace is how Okta updates a user.
func (v *service) replace(r *http.Request, by store.Actor) (object, error) {
	var sent attributes
	if err := decode(r, &sent); err != nil {
		return nil, err
	}
	return v.resource(v.Store.ChangeUser(r.Context(), by, r.PathValue("id"), sent.apply))
}

// patch takes attributes as an object with no path, as Okta sends them, or one to a path, as Entra ID does.
func (v *service) patch(r *http.Request, by store.Actor) (object, error) {
	var sent struct {
		Operations []struct {
			Op, Path string
			Value    json.RawMessage
		}
	}
	if err := decode(r, &sent); err != nil {
		return nil, err
	}
	if len(sent.Operations) == 0 {
		return nil, admin.Refuse(invalidSyntax, "the request has no Operations; send a PatchOp")
	}
	changes := attributes{}
	for _, o := range sent.Operations {
		switch op := strings.ToLower(o.Op); {
		case op == "remove" && attribute(o.Path) == "externalid":
			changes["externalid"] = json.RawMessage(`""`)
		case op == "remove":
		case op != "add" && op != "replace":
			return nil, admin.Refuse(invalidSyntax, "%.20q is not an operation; use add, replace or remove", o.Op)
		case o.Path != "":
			changes[attribute(o.Path)] = o.Value
		case json.Unmarshal(o.Value, &changes) != nil:
			return nil, admin.Refuse(protocol.InvalidRequest, "an operation with no path takes an object of attributes")
		}
	}
	return v.resource(v.Store.ChangeUser(r.Context(), by, r.PathValue("id"), changes.apply))
}

// remove offboards. Erasing a person is a step of its own, for an owner.
func (v *service) remove(r *http.Request, by store.Actor) (object, error) {
	_, err := v.Store.ChangeUser(r.Context(), by, r.PathValue("id"), func(u *store.User) error {
		u.Active, u.Deleted = false, true
		return nil
	})
	return nil, err
}
