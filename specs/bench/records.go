//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"halofy-agent/specs/rig"
)

// records times what works on a whole archive, beside the upload that filled it.
func (b *bench) records() error {
	const events = 100_000
	server := &rig.Server{Programs: b.server.Programs, Dir: filepath.Join(b.server.Dir, "records")}
	defer server.Stop()
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
	}))
	defer collector.Close()
	backup, restored := filepath.Join(server.Dir, "backup"), filepath.Join(server.Dir, "restored")
	if err := server.Start(); err != nil {
		return err
	}
	var peak uint64 // of the last program, in bytes
	program := func(args ...string) (err error) {
		cmd := exec.Command(server.Programs.Path("halofy-server"), append(args, "--apply")...)
		cmd.Env = []string{}
		var said strings.Builder
		cmd.Stderr = &said
		if peak, err = peakMemory(cmd); err != nil {
			return fmt.Errorf("%w: %s", err, &said)
		}
		return nil
	}
	ctl := func(line string) error {
		_, err := server.Ctl(strings.Fields(line)...)
		return err
	}

	fmt.Printf("\n%-44s %9s %10s %10s %10s\n",
		"An archive of 100,000 events, on SQLite", "time", "events/s", "of upload", "peak RSS")
	var upload time.Duration
	for _, step := range []struct {
		name   string
		events int
		run    func() error
	}{
		{"upload", events, func() error { _, err := fillArchive(server, events); return err }},
		{"backup, read back", events, func() error { return program("backup", backup, "--data", server.Data()) }},
		{"restore, read back", events, func() error {
			if err := os.Mkdir(restored, 0o700); err != nil {
				return err
			}
			if err := os.Link(filepath.Join(server.Data(), "master.key"), filepath.Join(restored, "master.key")); err != nil {
				return err
			}
			return program("restore", backup, "--data", restored)
		}},
		{"send by OTLP", events, func() error {
			if err := ctl("sinks otlp siem --archive " + collector.URL); err != nil {
				return err
			}
			return awaitSink(server)
		}},
		{"erase one of twenty people", events / 20, func() error { return ctl("people erase person0@example.com --apply") }},
	} {
		peak = 0
		start := time.Now()
		if err := step.run(); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
		took, memory := time.Since(start), ""
		if upload == 0 {
			upload = took
		}
		if peak > 0 {
			memory = fmt.Sprint(peak>>20, " MiB")
		}
		fmt.Printf("%-44s %7.2f s %10.0f %9.2fx %10s\n", step.name, took.Seconds(), float64(step.events)/took.Seconds(),
			took.Seconds()/upload.Seconds()*events/float64(step.events), memory)
	}
	return ctl("audit verify")
}

// awaitSink returns when the server's one sink has taken everything.
func awaitSink(server *rig.Server) error {
	for ; ; time.Sleep(200 * time.Millisecond) {
		var sinks []struct {
			Waiting string `json:"waiting_since"`
			Problem string
		}
		list, err := server.Ctl("sinks", "list", "--json")
		if err == nil {
			err = json.Unmarshal([]byte(list), &sinks)
		}
		switch {
		case err != nil || sinks[0].Waiting == "":
			return err
		case sinks[0].Problem != "":
			return fmt.Errorf("the collector: %s", sinks[0].Problem)
		}
	}
}
