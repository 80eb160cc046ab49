package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/prices"
)

func budgetActions() map[string]action {
	return map[string]action{
		"set-budget":    {"/budgets", "POST /budgets", askSetBudget, setBudget},
		"raise-budget":  {"/budgets", "POST /budgets/raise", askRaiseBudget, raiseBudget},
		"remove-budget": {"/budgets", "POST /budgets/remove", askRemoveBudget, removeBudget},
	}
}

// namedBudget returns the budget whose id is in the address, with its caps as they are without any raise.
func namedBudget(v *visit) admin.Budget {
	found := first[admin.Budget](v, "/budgets", admin.BudgetQuery{Scope: v.value("id"), Brief: true}, 1).Items
	if len(found) == 0 || found[0].ID != v.value("id") {
		v.refuse("there is no such budget any more; go back and reload the page")
		return admin.Budget{}
	}
	b := found[0]
	for _, r := range b.Raises {
		if r.Person != "" && r.Person != b.Member && r.Person != b.Scope {
			continue
		}
		if b.Micros != nil {
			*b.Micros -= r.Micros
		}
		if b.Tokens != nil {
			*b.Tokens -= r.Tokens
		}
	}
	return b
}

// Caps says what a budget allows.
func (m meter) Caps() string {
	var caps []string
	if m.Micros != nil {
		caps = append(caps, money(*m.Micros))
	}
	if m.Tokens != nil {
		caps = append(caps, tokens(*m.Tokens)+" tokens")
	}
	text := strings.Join(caps, " and ") + " a " + m.Per
	if m.Each {
		text += " for each member"
	}
	return text
}

func budgetFacts(b admin.Budget) [][2]string {
	return [][2]string{{"For", b.Scope}, {"Limit", meter{Budget: b}.Caps()}}
}

func askSetBudget(v *visit) form {
	f := form{
		Title: "Set a budget", Button: "Set budget",
		Text: "Prompts are refused once it is spent. It replaces any budget of the same kind for the same team or person.",
		Fields: []field{
			{
				Name: "scope", Label: "Team or person", Value: v.Param("scope"), Teams: true,
				Hint: "A team such as acme/eng, which includes the teams below it, or an email address.",
			},
			{
				Name: "per", Label: "Period", Value: "month",
				Options: [][2]string{{"day", "Each day"}, {"week", "Each week"}, {"month", "Each month"}},
			},
			{Name: "each", Label: "Every member has this much", Hint: "Otherwise the team shares it.", Check: true},
		},
	}
	var b admin.Budget
	if v.Param("id") != "" {
		b = namedBudget(v)
		f.Title, f.Facts, f.Fields = "Change a budget", budgetFacts(b), nil
		f.Text = "Any raise ends, and each turn reserves the default amount."
	}
	var dollars, most string
	if b.Micros != nil {
		// With all six decimals where there are more than two, since three could be read as thousands.
		dollars = fmt.Sprintf("%d.%06d", *b.Micros/prices.Dollar, *b.Micros%prices.Dollar)
		dollars = strings.TrimSuffix(strings.TrimSuffix(dollars, "0000"), ".00")
	}
	if b.Tokens != nil {
		most = strconv.FormatInt(*b.Tokens, 10)
	}
	f.Fields = slices.Insert(f.Fields, min(len(f.Fields), 1),
		field{Name: "dollars", Label: "Dollars", Value: dollars, Optional: true, Hint: "Such as 2,500, at API prices."},
		field{Name: "tokens", Label: "Tokens", Value: most, Optional: true, Hint: "Such as 50M. Give either, or both."})
	f.Fields = append(f.Fields,
		field{Name: "metered", Label: "Leave out what subscriptions pay for", Value: ticked(b.APIKeyOnly), Check: true},
		field{Name: "warn", Label: "Only warn, and refuse nothing", Value: ticked(b.WarnOnly), Check: true})
	return f
}

func setBudget(v *visit) outcome {
	var next admin.NewBudget
	if v.Param("id") == "" {
		next.Scope, next.Per, next.Each = v.value("scope"), v.value("per"), v.checked("each")
	} else {
		b := namedBudget(v)
		next.Scope, next.Per, next.Each, next.Grace = b.Scope, b.Per, b.Each, b.Grace
	}
	next.Micros, next.Tokens = v.amount("dollars", admin.ParseDollars), v.amount("tokens", admin.ParseTokens)
	next.APIKeyOnly, next.WarnOnly = v.checked("metered"), v.checked("warn")
	if next.Micros == nil && next.Tokens == nil {
		v.refuse("the budget caps neither dollars nor tokens; fill in one of them")
	}
	b := post[admin.Budget](v, "/budgets", next)
	return outcome{Notice: b.Scope + " has " + meter{Budget: b}.Caps() + "."}
}

func askRaiseBudget(v *visit) form {
	b := namedBudget(v)
	f := form{
		Title: "Raise a budget for now", Button: "Raise budget", Facts: budgetFacts(b),
		Text: "The raise lasts until " + v.d.moment(b.Resets) + ", and replaces any earlier one. A raise of 0 ends it.",
	}
	if b.Micros != nil {
		f.Fields = append(f.Fields, field{Name: "dollars", Label: "More dollars", Optional: b.Tokens != nil})
	}
	if b.Tokens != nil {
		f.Fields = append(f.Fields, field{Name: "tokens", Label: "More tokens", Optional: b.Micros != nil})
	}
	if b.Each {
		f.Fields = append(f.Fields,
			field{Name: "person", Label: "For one member", Hint: "Leave it empty for all of them.", Optional: true})
	}
	return f
}

func raiseBudget(v *visit) outcome {
	none := new(int64)
	b := post[admin.Budget](v, "/budgets/raise", admin.NewRaise{
		BudgetName: admin.BudgetName{Scope: v.value("id")}, Person: v.value("person"),
		Amount: protocol.Amount{
			Micros: *cmp.Or(v.amount("dollars", admin.ParseDollars), none),
			Tokens: *cmp.Or(v.amount("tokens", admin.ParseTokens), none),
		},
	})
	whose := cmp.Or(v.value("person"), b.Scope)
	return outcome{Notice: "Until it resets, " + whose + " has " + meter{Budget: b}.Caps() + "."}
}

func askRemoveBudget(v *visit) form {
	return form{
		Title: "Remove this budget?", Button: "Remove budget", Danger: true, Facts: budgetFacts(namedBudget(v)),
		Text: "Usage is still counted, and other budgets still apply.",
	}
}

func removeBudget(v *visit) outcome {
	removed := post[protocol.Limit](v, "/budgets/remove", admin.BudgetName{Scope: v.value("id")})
	return outcome{Notice: "Removed the budget of " + removed.Scope + "."}
}
