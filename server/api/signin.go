package api

import (
	"net/url"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/site"
	"halofy-agent/server/store"
)

func (a *API) enroll(r signed) (any, error) {
	request, err := decode[protocol.Enroll](r.body)
	if err != nil {
		return nil, err
	}
	return a.Store.Enroll(r.Context(), r.proof, request)
}

func (a *API) redeem(r signed) (any, error) {
	request, err := decode[protocol.Redeem](r.body)
	if err != nil {
		return nil, err
	}
	return a.Store.Redeem(r.Context(), r.proof, request)
}

func (a *API) authorize(r signed) (any, error) {
	form, err := connectForm(r.body)
	if err != nil {
		return nil, err
	}
	signIn, err := decode[protocol.SignIn]([]byte(form.Get(protocol.SignInField)))
	if err != nil {
		return nil, err
	}
	authorization, err := a.Store.Authorize(r.Context(), r.proof, signIn, a.Address(r.Request))
	authorization.VerificationURI = a.URL + site.ConnectPath
	authorization.CompleteURI = authorization.VerificationURI + "?user_code=" + authorization.UserCode
	return authorization, err
}

func (a *API) token(r signed) (any, error) {
	form, err := connectForm(r.body)
	if err != nil {
		return nil, err
	}
	if form.Get("grant_type") != protocol.DeviceGrant {
		return nil, admin.Refuse("unsupported_grant_type", "the grant_type must be %s", protocol.DeviceGrant)
	}
	return a.Store.Poll(r.Context(), r.proof, form.Get("device_code"))
}

func connectForm(body []byte) (url.Values, error) {
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return nil, admin.Refuse(protocol.InvalidRequest, "the body is not a form: %v", err)
	}
	if form.Get("client_id") != protocol.ClientID {
		return nil, admin.Refuse("invalid_client", "the client_id must be %s", protocol.ClientID)
	}
	return form, nil
}

func (a *API) logout(r signed, account store.Account) (any, error) {
	return struct{}{}, a.Store.Logout(r.Context(), account)
}

// retire revokes a device and all its sign-ins, at its own request.
func (a *API) retire(r signed, device store.Device) (any, error) {
	return a.Store.RevokeDevice(r.Context(), store.Actor(device.ID), device.ID)
}
