package identity

import (
	"context"
	"errors"
	"os/exec"
	"strings"
)

// Human reports whether an account is a person's: a local, a domain or an Entra one.
func Human(_ context.Context, id string) bool {
	return strings.HasPrefix(id, "S-1-5-21-") || strings.HasPrefix(id, "S-1-12-1-")
}

// Command would prepare a program to run as the account.
func (User) Command(context.Context, string, ...string) (*exec.Cmd, error) {
	return nil, errors.New("on Windows, a program cannot be started as another account")
}
