package fleet

import (
	"context"
	"fmt"
	"time"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/prices"
	"halofy-agent/server/rollout"
)

// rule returns the Rego of a rule against a program's subcommand.
func rule(outcome, head, program, word string) string {
	return fmt.Sprintf("\n%s contains {%s} if {\n\tsome command in input.tool.commands\n"+
		"\tcommand.argv[0] == %q\n\t%q in command.argv\n}\n", outcome, head, program, word)
}

func (f *Fleet) planGovernance() {
	source := "package halofy.tool\n"
	for i, added := range []string{
		rule("deny", `"id": "no-terraform-destroy", "message": "Use the pipeline."`, "terraform", "destroy") +
			rule("ask", `"id": "force-push", "message": "Others may have this branch. Force-push it?"`, "git", "--force"),
		rule("deny", `"id": "approved-registries", "message": "Use the mirror.", "mode": "audit"`, "pip", "install"),
		rule("deny", `"id": "no-kubectl-exec", "message": "Use the debug console."`, "kubectl", "exec"),
	} {
		source += added
		layer := bundle.Layer{Source: bundle.Source{"rules.rego": []byte(source)}}
		f.plan([]time.Duration{60 * day, 40 * day, 5 * time.Hour}[i], func(ctx context.Context) error {
			return failure(f.db.Revise(ctx, Administrator, "policy.publish", rollout.Publish(layer)))
		})
	}
	f.planBudgets()
	f.planContent()
	for i, reason := range []string{
		"Rebuilding the staging cluster, agreed in the change review.", "The preview environment is stuck half deleted.",
	} {
		d := f.Devices[2*i]
		f.plan(time.Duration(50-30*i)*time.Minute, func(ctx context.Context) error {
			account, err := f.db.Account(ctx, d.account().Key)
			if err != nil {
				return err
			}
			return failure(f.db.RequestGrant(ctx, account, protocol.GrantRequest{
				Decision: fmt.Sprintf("%010x", f.random.Uint32()), Rule: "no-terraform-destroy", Host: d.account().Hosts[0].Host,
				Tool: "Bash", Reason: reason,
			}))
		})
	}
}

func (f *Fleet) planBudgets() {
	dollars := func(each int) *int64 { return new(int64(each*len(f.Devices)) * prices.Dollar) }
	for _, limit := range []protocol.Limit{
		{Scope: "acme", Per: "month", Micros: dollars(25)},
		{Scope: "acme/eng", Per: "week", Each: true, Micros: new(150 * int64(prices.Dollar))},
		{Scope: "acme/eng/platform", Per: "month", Micros: dollars(7)},
		{Scope: "acme/eng/payments", Per: "month", Micros: dollars(4), APIKeyOnly: true},
		{Scope: "acme/data", Per: "month", Micros: dollars(2), WarnOnly: true},
	} {
		f.plan(30*day, func(ctx context.Context) error {
			return failure(f.db.SetBudget(ctx, Administrator, admin.NewBudget{Limit: limit}))
		})
	}
}

func (f *Fleet) planContent() {
	skill := protocol.SkillBody{{Path: "SKILL.md", Data: []byte("---\nname: release-notes\n" +
		"description: Draft release notes from the merged changes.\n---\n\nGroup the changes by what users will notice.\n")}}
	for i, p := range []admin.Publication{
		{Team: "acme", Kind: protocol.Instructions, Bodies: map[string]string{
			"instructions": "# Working at Acme\n\n- Run the tests before you say that it works.\n- Never print a credential.\n",
		}},
		{Team: "acme/eng", Kind: protocol.Skill, Bodies: map[string]string{"release-notes": skill.String()}},
		{Team: "acme/eng/platform", Kind: protocol.Knowledge, Bodies: map[string]string{
			"runbooks/deploy.md": "# Deploying a service\n\nEvery deploy goes through the pipeline.\n",
		}},
	} {
		f.plan(time.Duration(20-5*i)*day, func(ctx context.Context) error {
			return failure(f.db.PublishContent(ctx, Administrator, p))
		})
	}
}
