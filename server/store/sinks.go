package store

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/vault"
)

// MaxSinks is far more places than an organization sends its records to.
const MaxSinks = 20

// Target is a sink's settings. They are wrapped by the master key, so that someone
// with only the database can neither read them nor send content elsewhere.
type Target struct {
	Kind    string            `json:"kind"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
	Secret  string            `json:"secret,omitempty"`
	Content bool              `json:"content,omitempty"`
}

// source returns the table that a kind of sink is sent, and its column for when a row arrived.
func source(kind string) (table, arrived string) {
	if kind == admin.Webhook {
		return "alerts", "raised"
	}
	return "events", "received"
}

// checkSink returns the origin of a sink's address.
func checkSink(in *admin.NewSink) (origin string, err error) {
	refuse := func(why string) (string, error) {
		return "", admin.Refuse(protocol.InvalidRequest, "%s", why)
	}
	if in.Name, err = parseTeam(in.Name); err != nil || strings.Contains(in.Name, "/") {
		return refuse("name it with letters, digits and - _ . only, such as siem")
	}
	if in.Kind != admin.OTLP && (in.Kind != admin.Webhook || in.Content || in.Archive) {
		return refuse(`the kind is "otlp", or "webhook" with neither content nor archive`)
	}
	address, err := url.Parse(strings.TrimSpace(in.URL))
	if err != nil || address.Hostname() == "" || address.User != nil {
		return refuse("the address is not valid; write it as https://example.com/path, and give credentials as headers")
	}
	if origin, err = admin.ServerURL(address.Scheme + "://" + address.Host); err != nil {
		return refuse("the address must start with https://, unless it is http:// on loopback")
	}
	if in.Kind == admin.OTLP && strings.Trim(address.Path, "/") == "" {
		address.Path = "/v1/logs"
	}
	in.URL = address.String()
	for name, value := range in.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return refuse("a header is not valid; write each on one line, as Name: value") // it may be a secret
		}
	}
	return origin, nil
}

// SetSink adds a sink, or changes one and keeps its place. A webhook gets a new secret.
func (s *Store) SetSink(ctx context.Context, by Actor, in admin.NewSink) (sink admin.Sink, err error) {
	origin, err := checkSink(&in)
	if err != nil {
		return sink, err
	}
	if in.Content && !s.reading(ctx).caller().Rights.Allow(admin.Content, "") {
		return sink, admin.Refuse(admin.Forbidden,
			"sending content needs the permission %q in the whole organization; ask an owner who has it", admin.Content)
	}
	target := Target{Kind: in.Kind, URL: in.URL, Headers: in.Headers, Content: in.Content}
	if in.Kind == admin.Webhook {
		target.Secret = "whsec_" + base64.StdEncoding.EncodeToString(vault.NewKey())
	}
	settings, err := json.Marshal(target)
	if err != nil {
		return sink, err
	}
	table, _ := source(in.Kind)
	err = s.announcing(ctx, func(c conn) error {
		set, err := c.affect(`INSERT INTO sinks (name, kind, origin, target, content, place, due, turn, failures, problem)
			SELECT $1, $2, $3, $4, $5, (SELECT coalesce(max(id), 0) FROM `+table+` WHERE NOT $6), 0, 0, 0, ''
			WHERE (SELECT count(*) FROM sinks WHERE name <> $1) < $7
			ON CONFLICT (name) DO UPDATE SET origin = $3, target = $4, content = $5, due = 0, turn = sinks.turn + 1,
			failures = 0, problem = '', place = CASE WHEN $6 THEN 0 ELSE sinks.place END WHERE sinks.kind = $2`,
			in.Name, in.Kind, origin, s.master.Wrap(settings, "sink "+in.Name), in.Content, in.Archive, MaxSinks)
		if err != nil {
			return err
		} else if set == 0 {
			return admin.Refuse(protocol.InvalidRequest, "%s is a sink of another kind, or there are %d already; "+
				"see `halofyctl sinks list`", in.Name, MaxSinks)
		}
		return c.audit(by, "sink.set", in.Name,
			fmt.Sprintf("%s to %s, with content: %t, from the first event: %t", in.Kind, origin, in.Content, in.Archive))
	})
	return admin.Sink{Name: in.Name, Kind: in.Kind, Origin: origin, Content: in.Content, Secret: target.Secret}, err
}

// RemoveSink stops sending to a sink, and forgets its place.
func (s *Store) RemoveSink(ctx context.Context, by Actor, name string) (sink admin.Sink, err error) {
	err = s.writing(ctx, func(c conn) error {
		if err := c.row(`DELETE FROM sinks WHERE name = $1 RETURNING name, kind, origin, content`, Fold(name)).
			Scan(&sink.Name, &sink.Kind, &sink.Origin, &sink.Content); err != nil {
			return ifAbsent(err, admin.NotFound, "there is no sink %q; see `halofyctl sinks list`", name)
		}
		return c.audit(by, "sink.remove", sink.Name, sink.Kind+" to "+sink.Origin)
	})
	return sink, err
}

// oldestUnsent returns the SQL for when the first row after a sink's place arrived. It is null if there is none.
func oldestUnsent() string {
	first := func(kind string) string {
		table, arrived := source(kind)
		return fmt.Sprintf(` WHEN '%s' THEN (SELECT %s FROM %s r WHERE r.id > place ORDER BY r.id LIMIT 1)`,
			kind, arrived, table)
	}
	return `CASE kind` + first(admin.OTLP) + first(admin.Webhook) + ` END`
}

// Sinks lists the sinks, oldest first.
func (s *Store) Sinks(ctx context.Context, p Paging) (admin.Page[admin.Sink], error) {
	return listByID(s.reading(ctx), p, func(row scanner, k *admin.Sink) (id string, err error) {
		err = row.Scan(&id, &k.Name, &k.Kind, &k.Origin, &k.Content, instant{&k.Waiting}, instant{&k.Delivered},
			&k.Failures, &k.Problem, &k.Lost, instant{&k.LastLost})
		return id, err
	}, `SELECT id, name, kind, origin, content, `+oldestUnsent()+`, delivered, failures, problem, lost, last_lost
		FROM sinks WHERE id > $1 ORDER BY id`)
}

// DueSinks names the sinks that have something waiting, and that no server is sending to.
func (s *Store) DueSinks(ctx context.Context) (names []string, err error) {
	c := s.reading(ctx)
	err = c.each(collect(&names), `SELECT name FROM sinks WHERE due <= $1 AND `+oldestUnsent()+` IS NOT NULL`, c.now)
	return names, err
}
