package api

func (a *API) spendRoutes() (devices, admins routes) { return nil, nil }
