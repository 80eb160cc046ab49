//go:build unix

package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
	"halofy-agent/specs/rig"
)

// gateway times requests up to the first byte of the reply, straight to a provider
// that answers at once and through the gateway, and prints what the gateway adds.
func (b *bench) gateway() (err error) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, "event: ping\ndata: {}\n\n")
	}))
	defer provider.Close()
	policy := rig.NoDestroy()
	policy["privacy.rego"] = fmt.Sprintf("package halofy.privacy\ngateway := true\nupstreams := {\"anthropic\": %q}\n",
		provider.URL)
	if err := errors.Join(b.server.Publish(policy), b.device.Agent("sync").Err()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.server.Publish(rig.NoDestroy()), b.device.Agent("sync").Err()) }()
	pin := adapters.Gateway(ipc.Place{Home: b.device.State()})
	certificate, err := os.ReadFile(pin.Certificate)
	if err != nil {
		return err
	}
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificate)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}
	source, err := goSource()
	if err != nil {
		return err
	}

	fmt.Printf("\n%-38s %10s %10s %10s  %s\n",
		"Gateway, median to the first byte", "direct", "it adds", "with TLS", "target")
	for _, c := range []struct {
		title             string
		size, fresh, runs int
		target            string
	}{
		{"20 KB, whose history it has seen", 20e3, 1, b.runs / 2, "1 ms"},
		{"20 KB, wholly new", 20e3, 20e3, b.runs / 2, "5 ms"},
		{"1 MB, with one new turn", 1e6, 2, b.runs / 10, "10 ms"},
	} {
		var direct, plain, secure runner
		ways := map[string]*runner{
			provider.URL: &direct,
			hosts.PinURL("http", pin.Address, "claude-code", "anthropic"):  &plain,
			hosts.PinURL("https", pin.Address, "claude-code", "anthropic"): &secure,
		}
		for run := range c.runs + 1 {
			for base, r := range ways { // in no fixed order
				took, err := firstByte(client, base, conversation(source, c.size, c.fresh, fmt.Sprint(run, base)))
				if err != nil {
					return err
				}
				r.times = append(r.times, took)
			}
		}
		floor := direct.percentile(50)
		fmt.Printf("%-38s %7.2f ms %7.2f ms %7.2f ms  %s\n",
			c.title, floor, plain.percentile(50)-floor, secure.percentile(50)-floor, c.target)
	}
	return nil
}

// goSource returns over a megabyte of real code, of a kind that is full of cookies, tokens and addresses.
func goSource() (string, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	files, _ := filepath.Glob(filepath.Join(string(bytes.TrimSpace(root)), "src", "net", "http", "*.go"))
	var source strings.Builder
	for _, file := range files {
		text, _ := os.ReadFile(file)
		source.Write(text)
	}
	if source.Len() < 1e6 {
		return "", errors.Join(errors.New("the source of net/http was not found"), err)
	}
	return source.String(), nil
}

// conversation returns a request of about that size, whose last fresh messages hold nonce, and so are new.
func conversation(source string, size, fresh int, nonce string) []byte {
	const each = 1800 // about 2 KB as JSON
	count := size / 2000
	messages := make([]rig.Fields, count)
	for i := range messages {
		text := source[i*each : (i+1)*each]
		if i >= count-fresh {
			text = nonce + "\n" + text
		}
		id := fmt.Sprint("toolu_", i/2)
		role, part := "user", rig.Fields{"type": "tool_result", "tool_use_id": id, "content": text}
		if i%2 == 0 {
			role = "assistant"
			part = rig.Fields{"type": "tool_use", "id": id, "name": "Write", "input": rig.Fields{"text": text}}
		}
		messages[i] = rig.Fields{"role": role, "content": []rig.Fields{part}}
	}
	body, _ := json.Marshal(rig.Fields{"model": "claude-opus-5-5", "stream": true, "messages": messages})
	return body
}

func firstByte(client *http.Client, base string, body []byte) (time.Duration, error) {
	start := time.Now()
	reply, err := client.Post(base+"/v1/messages", "application/json", bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	_, err = io.ReadFull(reply.Body, make([]byte, 1))
	took := time.Since(start)
	if rest, _ := io.ReadAll(reply.Body); reply.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s answered %s: %s", base, reply.Status, rest)
	}
	return took, err
}
