package authoring

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
)

// mirrorPieces leaves room among a decision's findings for those of the default policy.
const mirrorPieces = 48

// Input returns the input document of a question. So that it is exactly what a
// rule sees, a rule is asked to repeat it, in pieces as long as a message may be.
func Input(ctx context.Context, src bundle.Source, q policy.Question) (json.RawMessage, error) {
	var ids []string
	for i := range mirrorPieces {
		ids = append(ids, fmt.Sprintf("mirror-%02d", i))
	}
	mirror := bundle.Source{"mirror.rego": fmt.Appendf(nil, `package halofy.host
		warn contains {"id": id, "message": piece} if {
			text := base64.encode(json.marshal(input))
			some i, id in ["%s"]
			piece := substring(text, i * %d, %[2]d)
			piece != ""
		}`, strings.Join(ids, `", "`), policy.MaxMessage)}
	for name := range maps.Keys(src) { // the data has the review table
		if !slices.Contains(src.Modules(), name) {
			mirror[name] = src[name]
		}
	}
	engine, err := engineOf(ctx, bundle.Release{Base: bundle.Layer{Source: mirror}})
	if err != nil {
		return nil, err
	}
	var pieces strings.Builder
	for _, f := range engine.Decide(ctx, q).Findings {
		if slices.Contains(ids, f.ID) {
			pieces.WriteString(f.Message)
		}
	}
	document, err := base64.StdEncoding.DecodeString(pieces.String())
	if err != nil || !json.Valid(document) {
		return nil, fmt.Errorf("the input is over %d KB, too long to show; shorten the call, or leave out --input",
			mirrorPieces*policy.MaxMessage*3/4/1000)
	}
	return document, nil
}
