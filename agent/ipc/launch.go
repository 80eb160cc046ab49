package ipc

import (
	"os"
	"path/filepath"
)

// Sibling returns the path of another of Halofy's programs. They are always
// installed side by side.
func Sibling(name string) string {
	self, _ := os.Executable()
	if resolved, err := filepath.EvalSymlinks(self); err == nil {
		self = resolved
	}
	return filepath.Join(filepath.Dir(self), name+exeSuffix)
}

// Launch starts a command of halofy-agent in the background. It shares no
// session, folder or stream with its caller: a host waits for a hook's streams
// to close, and may end the hook's process group.
func (p Place) Launch(args ...string) error {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	process, err := p.start(args, null, null, null)
	if err != nil {
		return err
	}
	go process.Wait() //nolint:errcheck // only reaps it, for a caller that lives on
	return nil
}

func (p Place) start(args []string, streams ...*os.File) (*os.Process, error) {
	agent := Sibling("halofy-agent")
	argv := append(append([]string{agent}, args...), p.Args()...)
	return os.StartProcess(agent, argv, &os.ProcAttr{Dir: filepath.Dir(agent), Files: streams, Sys: detached()})
}
