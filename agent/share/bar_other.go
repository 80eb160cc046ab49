//go:build !linux

package share

import "errors"

func refuse(string, []string) error { return errors.ErrUnsupported }

// Barred reports whether a Bar is why connecting to a socket failed.
func Barred(string, error) bool { return false }
