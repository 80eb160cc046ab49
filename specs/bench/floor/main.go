// Command floor is the least that a hook written in Go could do: it reads its input.
package main

import (
	"io"
	"os"
)

func main() { _, _ = io.ReadAll(os.Stdin) }
