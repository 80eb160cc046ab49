package identity

import (
	"os"
	"strconv"
	"strings"
)

// Local lists the accounts in /etc/passwd that may be people's. A directory's are too many to list.
func Local() (users []User) {
	text, _ := os.ReadFile("/etc/passwd")
	first := firstHuman()
	for line := range strings.Lines(string(text)) {
		if fields := strings.Split(line, ":"); len(fields) == 7 {
			if uid, err := strconv.ParseUint(fields[2], 10, 32); err == nil && uid >= first {
				users = append(users, User{ID: fields[2], Name: fields[0], Home: fields[5]})
			}
		}
	}
	return users
}
