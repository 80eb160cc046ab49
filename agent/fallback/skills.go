package fallback

import (
	"time"

	"halofy-agent/agent/content"
	"halofy-agent/agent/gate"
)

// weighSkills looks at a managed skill's files itself, since it runs as the account.
func weighSkills(hook *gate.Hook, subject *gate.Subject) {
	hook.WeighSkills(subject, func() time.Time { return time.Time{} },
		func(q content.Inquiry) (content.Finding, bool) { return content.Inquire(q), true })
}
