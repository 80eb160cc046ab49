package api

import (
	"context"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

func (a *API) fleetRoutes() (devices routes, admins []route) {
	s := a.Store
	devices = routes{
		"GET /healthz":                   a.health,
		"GET " + protocol.InfoPath:       a.info,
		"POST " + protocol.EnrollPath:    a.byNewKey(a.enroll),
		"POST " + protocol.ClaimPath:     a.byNewKey(a.redeem),
		"POST " + protocol.AuthorizePath: a.byNewKey(a.authorize),
		"POST " + protocol.TokenPath:     a.byNewKey(a.token),
		"POST " + protocol.HeartbeatPath: byKey(a, MaxHeartbeat, s.Device, a.heartbeat),
		"POST " + protocol.RetirePath:    byKey(a, MaxRequest, s.Device, a.retire),
		"POST " + protocol.EventsPath:    byKey(a, protocol.MaxBatchBytes, s.Account, a.append),
		"POST " + protocol.LogoutPath:    byKey(a, MaxRequest, s.Account, a.logout),
		"/v1/":                           noRoute,
	}
	return devices, []route{
		lists("/tokens", admin.View, "List enrollment tokens", unfiltered(s.Tokens)),
		writes("/tokens", admin.Manage, "Make an enrollment token", s.NewToken),
		writes("/tokens/{id}/revoke", admin.Manage, "Revoke an enrollment token", s.RevokeToken),
		lists("/devices", admin.View, "List devices", s.FindDevices).scoped(),
		reads("/devices/{id}", admin.View, "Describe a device", s.DescribeDevice).scoped(),
		writes("/devices/{id}/revoke", admin.Manage, "Revoke a device and its sign-ins", s.RevokeDevice).scoped(),
		lists("/events", admin.View, "List events, with the content that the caller may read", a.export).scoped(),
		lists("/audit", admin.View, "List the audit log", unfiltered(s.Audit)),
	}
}

func (a *API) export(ctx context.Context, f admin.Filter, p store.Paging) (admin.Page[admin.Record], error) {
	caller, _ := store.CallerOf(ctx)
	return a.Store.Export(ctx, caller.Name, f, p)
}
