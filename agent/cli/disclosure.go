package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"halofy-agent/agent/consent"
	"halofy-agent/agent/control"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// showDisclosure prints the consent screen.
func (a *app) showDisclosure(d control.Disclosure, asked protocol.Consent) {
	a.say("Halofy, for %s (%s)\n", d.Organization, d.Server)
	a.say("From %s, in this account, it can share:\n", cmp.Or(titles(asked.Hosts), "no coding agent yet"))
	for _, category := range event.Categories() {
		a.sayBeside(string(category), protocol.Describe(category))
	}
	a.say("")
	for _, term := range d.Terms() {
		a.sayBeside(term.Question, term.Answer)
	}
	a.say("")
}

// askConsent has no default: only an answer is consent.
func (a *app) askConsent(ctx context.Context) ([]event.Category, error) {
	answers := make(chan string)
	go func() {
		defer close(answers)
		for lines := bufio.NewScanner(a.cmd.InOrStdin()); lines.Scan(); {
			answers <- strings.ToLower(strings.TrimSpace(lines.Text()))
		}
	}()
	for {
		_, _ = fmt.Fprint(a.cmd.OutOrStdout(), "What do you agree to share? Type all, none, or a list: ")
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case answer, answered := <-answers:
			if !answered {
				a.say("")
				return nil, errors.New("there was no answer, so you are not signed in; without a terminal, pass --consent")
			}
			short := map[string]string{"y": "all", "yes": "all", "n": "none", "no": "none"}
			categories, err := consent.Parse(cmp.Or(short[answer], answer))
			if err == nil {
				return categories, nil
			}
			a.say("%s.", err.Error())
		}
	}
}
