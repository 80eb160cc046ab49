package api

import "halofy-agent/server/admin"

func (a *API) recordRoutes() (routes, []route) {
	s := a.Store
	return nil, []route{
		reads("/audit/verify", admin.View, "Verify the audit log", s.VerifyAudit),
		reads("/retention", admin.View, "Say how long content is kept", s.Retention),
		writes("/retention", admin.Govern, "Preview or change how long content is kept", s.SetRetention),
		writes("/retention/purge", admin.Govern, "Preview or delete the content from before a time", s.Purge),
		lists("/holds", admin.View, "List legal holds", unfiltered(s.Holds)),
		writes("/holds", admin.Govern, "Place a legal hold", s.PlaceHold),
		writes("/holds/release", admin.Govern, "Preview or end the holds of a matter", s.ReleaseHolds),
		writes("/people/erase", admin.Govern, "Preview or erase a person", s.Erase),
		lists("/erasures", admin.View, "List erasures, with their certificates", unfiltered(s.Erasures)),
		reads("/erasures/key", admin.Self, "Give the key that verifies erasure certificates", s.ErasureKey),
		lists("/sinks", admin.View, "List where events and alerts are sent", unfiltered(s.Sinks)),
		writes("/sinks", admin.Govern, "Send events or alerts to an address", s.SetSink),
		writes("/sinks/{name}/remove", admin.Govern, "Stop sending to a sink", s.RemoveSink),
	}
}
