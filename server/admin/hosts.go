package admin

// HostVersion names one version of a coding agent.
type HostVersion struct {
	Host    string `json:"host"`
	Version string `json:"version"`
}
