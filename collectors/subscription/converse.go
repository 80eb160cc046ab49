package subscription

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"halofy-agent/hosts"
)

// farewell is how long a program that has answered gets to close its files.
const farewell = time.Second

// converse runs cmd until read finds an answer in its output. The exit code plays
// no part, since a host may fail for being signed out. Nothing that cmd started outlives the call.
func converse(
	ctx context.Context, cmd *exec.Cmd, input string, read func([]byte) (hosts.Login, bool),
) (hosts.Login, error) {
	stdout, theirs, err := os.Pipe()
	if err != nil {
		return hosts.Login{}, err
	}
	defer stdout.Close()
	defer theirs.Close()
	cmd.Stdout = theirs
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return hosts.Login{}, err
	}
	kill, err := startTree(cmd)
	if err != nil {
		return hosts.Login{}, err
	}
	_ = theirs.Close()
	// Closing the pipe also frees the reader from a process that has left the tree.
	defer context.AfterFunc(ctx, func() { kill(); _ = stdout.Close() })()

	_, _ = io.WriteString(stdin, input) // a program that has already ended may still have answered
	login, err := listen(stdout, read)
	if _ = stdin.Close(); err != nil {
		kill()
	}
	defer time.AfterFunc(farewell, kill).Stop()
	_ = cmd.Wait()
	kill()
	return login, err
}

func listen(stdout io.Reader, read func([]byte) (hosts.Login, bool)) (hosts.Login, error) {
	output := make([]byte, MaxOutput)
	for size := 0; size < MaxOutput; {
		n, err := stdout.Read(output[size:])
		size += n
		if login, ok := read(output[:size]); ok {
			return login, nil
		} else if err != nil {
			return hosts.Login{}, err
		}
	}
	return hosts.Login{}, errors.New("the program wrote too much")
}
