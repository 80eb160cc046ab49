package identity

import (
	"os"
	"os/user"
)

// Local lists the accounts that have a home of their name in /Users.
func Local() (users []User) {
	homes, _ := os.ReadDir("/Users")
	for _, home := range homes {
		if found, err := user.Lookup(home.Name()); err == nil {
			users = append(users, User{ID: found.Uid, Name: found.Username, Home: found.HomeDir})
		}
	}
	return users
}
