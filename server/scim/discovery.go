package scim

import (
	"net/http"

	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

func features(*http.Request, store.Actor) (object, error) {
	no := object{"supported": false}
	return object{
		"schemas": []string{core + "ServiceProviderConfig"},
		"patch":   object{"supported": true},
		"filter":  object{"supported": true, "maxResults": admin.MaxPage},
		"bulk":    object{"supported": false, "maxOperations": 0, "maxPayloadSize": 0},
		"sort":    no, "etag": no, "changePassword": no,
		"authenticationSchemes": []object{{
			"type": "oauthbearertoken", "name": "API token", "description": "A token with the role provisioner",
		}},
	}, nil
}

func resourceTypes(*http.Request, store.Actor) (object, error) {
	return listOf(1, 1, object{
		"schemas": []string{core + "ResourceType"}, "id": "User", "name": "User", "endpoint": "/Users",
		"schema": core + "User",
	}), nil
}

func schemas(*http.Request, store.Actor) (object, error) {
	one := func(name, kind string) object { return object{"name": name, "type": kind, "multiValued": false} }
	return listOf(1, 1, object{
		"schemas": []string{core + "Schema"}, "id": core + "User", "name": "User",
		"attributes": []object{
			{"name": "userName", "type": "string", "multiValued": false, "required": true, "uniqueness": "server"},
			one("active", "boolean"),
			{
				"name": "emails", "type": "complex", "multiValued": true, "mutability": "immutable",
				"subAttributes": []object{one("value", "string"), one("type", "string"), one("primary", "boolean")},
			},
		},
	}), nil
}
