package site

import "net/http"

// Mux is the server's routes. Unlike net/http's own, it can list them.
type Mux struct {
	routes   http.ServeMux
	Patterns []string
}

// Handle adds a route.
func (m *Mux) Handle(pattern string, handler http.Handler) {
	m.routes.Handle(pattern, handler)
	m.Patterns = append(m.Patterns, pattern)
}

func (m *Mux) ServeHTTP(w http.ResponseWriter, r *http.Request) { m.routes.ServeHTTP(w, r) }
