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
func (a *app) askConsent(ctx context.Context) (categories []event.Category, err error) {
	err = a.ask(ctx, "What do you agree to share? Type all, none, or a list: ", func(answer string) (err error) {
		short := map[string]string{"y": "all", "yes": "all", "n": "none", "no": "none"}
		categories, err = consent.Parse(cmp.Or(short[answer], answer))
		return err
	})
	if errors.Is(err, errNoAnswer) {
		err = fmt.Errorf("%w, so you are not signed in; without a terminal, pass --consent", err)
	}
	return categories, err
}

// askYes fails unless the person agrees.
func (a *app) askYes(ctx context.Context, question string) error {
	agreed := false
	err := a.ask(ctx, question, func(answer string) error {
		agreed = answer == "yes" || answer == "y"
		return nil
	})
	switch {
	case errors.Is(err, errNoAnswer):
		return fmt.Errorf("%w, so nothing has changed; without a terminal, pass --consent", err)
	case err == nil && !agreed:
		return errors.New("you did not agree, so nothing has changed")
	}
	return err
}

var errNoAnswer = errors.New("there was no answer")

// ask repeats a question until take accepts an answer, which it gets in lower case.
func (a *app) ask(ctx context.Context, question string, take func(answer string) error) error {
	answers := make(chan string)
	go func() {
		defer close(answers)
		for lines := bufio.NewScanner(a.cmd.InOrStdin()); lines.Scan(); {
			answers <- strings.ToLower(strings.TrimSpace(lines.Text()))
		}
	}()
	for {
		_, _ = fmt.Fprint(a.cmd.OutOrStdout(), question)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case answer, answered := <-answers:
			if !answered {
				a.say("")
				return errNoAnswer
			}
			err := take(answer)
			if err == nil {
				return nil
			}
			a.say("%s.", err.Error())
		}
	}
}
