package edit

import "errors"

func exchange(string, string) error { return errors.ErrUnsupported }
