// Package memory is the server's MCP endpoint, with the memory tools, and its side of a handoff.
//
// It keeps no session, so any server of a database can answer any call. Package api has
// verified the signature; here the arguments are checked, package store does the work,
// and the outcome is audited before it is told, whatever it is. An audit entry never
// holds a query or a memory's content.
package memory

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/memory"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// Endpoint serves the tools.
type Endpoint struct {
	store   *store.Store
	log     *slog.Logger
	schemas map[string]*jsonschema.Resolved
	http    http.Handler
}

// New returns the endpoint of a store.
func New(db *store.Store, log *slog.Logger) *Endpoint {
	e := &Endpoint{store: db, log: log, schemas: map[string]*jsonschema.Resolved{}}
	server := memory.NewServer()
	for _, tool := range memory.Tools() {
		e.schemas[tool.Name], _ = tool.InputSchema.(*jsonschema.Schema).Resolve(nil) // they refer to nothing
		server.AddTool(tool, e.call)
	}
	server.AddReceivingMiddleware(e.auditUnknown)
	e.http = mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true,
		DisableLocalhostProtection: true, // no web page can sign a request, and a proxy in front names another host
	})
	return e
}

// What stands for the host of a call that names none, and of one that names a host without consent.
const otherClient, unconsented = "other", "a host without consent"

type accountKey struct{}

// Serve answers one request of Streamable HTTP, which an account has signed.
func (e *Endpoint) Serve(w http.ResponseWriter, r *http.Request, account store.Account) {
	e.http.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), accountKey{}, account)))
}

// asker returns who makes a call. Of that, only the host and the session are the device's word.
func asker(ctx context.Context, params *mcp.CallToolParamsRaw) store.Asker {
	a := store.Asker{Account: ctx.Value(accountKey{}).(store.Account), Host: otherClient}
	if host, _ := params.Meta[memory.HostKey].(string); host != "" {
		a.Host = unconsented
		if slices.Contains(a.Consent.Hosts, host) {
			a.Host = host
		}
	}
	if session, _ := params.Meta[memory.SessionKey].(string); event.IsLabel(session) {
		a.Session = session
	}
	return a
}

func (e *Endpoint) call(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	a, tool := asker(ctx, r.Params), r.Params.Name
	var done outcome
	err := admin.Refuse(admin.Forbidden, "this needs consent to `delivery` and `tools` for the coding agent; "+
		"the person can give it with `halofy-agent login`")
	given := a.Consent.Categories
	if a.Host != unconsented && slices.Contains(given, event.Delivery) && slices.Contains(given, event.Tools) {
		if err = e.check(tool, r.Params.Arguments); err == nil {
			done, err = e.run(ctx, a, tool, r.Params.Arguments)
		}
	}
	if err != nil {
		problem := e.explain(tool, err)
		done, err = outcome{words: "failed: " + problem.Code}, problem
	}
	if done.words != "" {
		if unaudited := e.store.AuditMemory(ctx, a, tool, done.subject, done.words); unaudited != nil {
			err = e.explain(tool, unaudited)
		}
	}
	return memory.AnswerWith(done.result, err).Result(), nil
}

// explain returns the Problem to answer with. A fault is logged, and its cause is not sent.
func (e *Endpoint) explain(tool string, err error) *protocol.Problem {
	if problem, refused := errors.AsType[*protocol.Problem](err); refused {
		return problem
	}
	e.log.Error("a memory tool failed", "tool", tool, "error", err)
	return &protocol.Problem{Code: admin.ServerError, Description: "the server could not do that; try again later"}
}

// auditUnknown records a call of a tool that does not exist, which reaches no handler.
func (e *Endpoint) auditUnknown(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, r mcp.Request) (mcp.Result, error) {
		if call, ok := r.(*mcp.CallToolRequest); ok && call.Params != nil && e.schemas[call.Params.Name] == nil {
			if err := e.store.AuditMemory(ctx, asker(ctx, call.Params), "unknown", "", "failed: "+admin.NotFound); err != nil {
				return nil, e.explain("unknown", err)
			}
		}
		return next(ctx, method, r)
	}
}
