package control

import (
	"halofy-agent/agent/content"
	"halofy-agent/protocol"
)

// Calls to the service about published content.
const (
	// Consign returns what the account's files should hold. With true it first fetches what is new.
	Consign Method[bool, content.Consignment] = "consign"
	// SkillFiles returns those of a skill, by its name.
	SkillFiles Method[string, protocol.SkillBody] = "skill-files"
	// Delivered tells how that went, and returns the receipts.
	Delivered Method[content.Report, []content.Receipt] = "delivered"
)

// Calls to a companion about published content.
const (
	// Deliver says that there is a new consignment. It returns at once.
	Deliver Method[None, None] = "deliver"
	// Inquire returns what a host would load under a skill's name.
	Inquire Method[content.Inquiry, content.Finding] = "inquire"
)
