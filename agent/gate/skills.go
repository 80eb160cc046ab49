package gate

import (
	"time"

	"halofy-agent/agent/content"
)

// WeighSkills finds the managed skills that the hook is about, if any, for policy to judge. inquire
// has the account look at their files, and began tells when the conversation did.
func (h *Hook) WeighSkills(s *Subject, began func() time.Time, inquire func(content.Inquiry) (content.Finding, bool)) {
	if len(s.Skills.Skills) > 0 {
		use := content.Use{Hook: h.Hook, Host: h.Host(), Profile: h.profile, Home: h.env.Home, Began: began}
		h.skills = s.Skills.Facts(use, h.time, inquire)
	}
}
