// Package rego embeds the default policy and the schema of its input.
//
// The five packages that admins write in, such as halofy.host, hold nothing here
// but the defaults of settings. The default rules live apart, under
// halofy.builtin, where an admin's file is not accepted: so no name in it can
// clash with a default rule or replace one. Package policy evaluates both.
//
// The floor and the starter rules run on every tool call. Each starts with a test
// that the engine's index understands, so that everyday calls never evaluate one.
package rego

import "embed"

// Default holds the default policy and its tests, below the folder halofy.
//
//go:embed halofy
var Default embed.FS

// InputSchema is the JSON Schema of the input document.
//
//go:embed input.schema.json
var InputSchema string
