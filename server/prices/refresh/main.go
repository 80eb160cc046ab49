// Refresh rewrites the embedded price list from the latest release of the npm
// package @pydantic/genai-prices. It needs npm and Node.js.
//
//	go generate ./server/prices
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"

	"halofy-agent/protocol/durable"
	"halofy-agent/server/prices"
)

const source = "@pydantic/genai-prices"

// dump prints the package's version on one line, and its data on the next.
const dump = `console.log(require("./node_modules/` + source + `/package.json").version);
require("` + source + `").waitForUpdate().then((data) => console.log(JSON.stringify(data)))`

func main() {
	if err := refresh(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func refresh(args []string) error {
	if len(args) != 1 {
		return errors.New("name the file to write")
	}
	dir, err := os.MkdirTemp("", "prices")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var out []byte
	for _, cmd := range []*exec.Cmd{
		exec.Command("npm", "install", "--ignore-scripts", "--no-audit", "--prefix", ".", source+"@latest"),
		exec.Command("node", "--eval", dump),
	} {
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		if out, err = cmd.Output(); err != nil {
			return fmt.Errorf("running %s: %w", cmd.Args[0], err)
		}
	}
	version, data, _ := bytes.Cut(out, []byte("\n"))
	models, err := prices.Convert(data)
	if err != nil {
		return err
	}
	list, err := json.Marshal(prices.List{
		Source: fmt.Sprintf("%s %s", source, version), Retrieved: time.Now().UTC().Truncate(time.Second), Models: models,
	})
	if err != nil {
		return err
	}
	// With a line for each model, a change of price is easy to review.
	list = bytes.ReplaceAll(list, []byte(`{"name":`), []byte("\n"+`{"name":`))
	return durable.WriteFile(args[0], append(list, '\n'), 0o644)
}
