package console

import (
	"net/http"
	"net/http/httptest"
)

// These serve until Register mounts accessPages.

func (c *console) showRequest(r *http.Request) view { return c.showCode(nil, r) }
func (c *console) decide(r *http.Request) view      { return c.decideCode(httptest.NewRecorder(), r) }
func (c *console) showGrant(r *http.Request) view   { return c.showOwnGrant(nil, r) }
func (c *console) decideGrant(r *http.Request) view {
	return c.decideOwnGrant(httptest.NewRecorder(), r)
}
func (c *console) showInvitation(r *http.Request) view { return c.showInvite(nil, r) }
func (c *console) setPassword(r *http.Request) view    { return c.acceptInvite(nil, r) }
