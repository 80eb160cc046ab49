package store

import (
	"context"
	"slices"
	"strings"

	"halofy-agent/server/admin"
)

// Caller is who is using the admin API: a person, a token, or the holder of admin.token.
type Caller struct {
	Name   Actor
	Email  string // empty unless this is the person themself; a token has no data of its own
	Rights admin.Rights
	// Using is the permission of the route that is being served. The caller's
	// reach is where they hold it: for admin.Self, their own data alone.
	Using admin.Permission

	person int64  // whom Email names
	behind string // the address of the person, or of the token's maker
	login  []byte // the digest under which the person is signed in
	token  bool
}

// Root is the holder of admin.token, who may do everything.
func Root() Caller {
	return Caller{Name: "admin", Rights: admin.Rights{{Role: admin.Owner, Content: true}}, Using: admin.Govern}
}

type callerKey struct{}

// As returns a context in which the store's steps are taken for a caller.
func As(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the caller, if the context has one.
func CallerOf(ctx context.Context) (Caller, bool) {
	caller, ok := ctx.Value(callerKey{}).(Caller)
	return caller, ok
}

// Reads reports whether the caller may read content that a person shared while in a team.
func (c Caller) Reads(email, team string) bool {
	return c.Email != "" && c.Email == email || c.Rights.Allow(admin.Content, team)
}

// Reaches reports whether a team is in the caller's reach. The empty path asks about the whole organization.
func (c Caller) Reaches(team string) bool { return c.Rights.Allow(c.Using, team) }

// caller returns whom a step is taken for. The server's own chores, and the
// steps that devices ask for, are bounded by no team.
func (c conn) caller() Caller {
	if caller, ok := CallerOf(c.ctx); ok {
		return caller
	}
	return Root()
}

// mayReach refuses a team that is out of the caller's reach. The empty path is the whole organization.
func (c conn) mayReach(team string) error {
	caller := c.caller()
	if caller.Reaches(team) {
		return nil
	}
	if team == "" {
		team = "the whole organization"
	}
	return admin.Refuse(admin.Forbidden, "your role (%s) does not allow this for %s; ask an owner", caller.Rights, team)
}

// reached keeps the rows that are in the caller's reach, given the columns with
// the id of a row's person and of its team. Either may be empty. Without a team,
// a row is wherever its person is now.
func (w *conditions) reached(c conn, person, team string) {
	caller := c.caller()
	switch {
	case caller.Reaches(""):
	case caller.Using == admin.Self && person != "":
		w.add(person+` = ?`, caller.person)
	case team != "":
		w.add(team + ` IN (SELECT id FROM teams WHERE ` + w.underAny(`path`, caller.Rights.Teams(caller.Using)) + `)`)
	default:
		// It is asked row by row, so that one person costs one lookup. The inner names hide no outer column.
		w.add(`EXISTS (SELECT 1 FROM (SELECT person AS reached_person, path AS reached_path
			FROM members JOIN teams ON teams.id = members.team) reach WHERE reached_person = ` + person + ` AND ` +
			w.underAny(`reached_path`, caller.Rights.Teams(caller.Using)) + `)`)
	}
}

// reachedPath keeps the rows whose column holds the path of a team in the caller's reach.
func (w *conditions) reachedPath(c conn, column string) {
	if caller := c.caller(); !caller.Reaches("") {
		w.add(w.underAny(column, caller.Rights.Teams(caller.Using)))
	}
}

// reachedDevice keeps the rows whose column holds the id of a device on which someone in reach has signed in.
func (w *conditions) reachedDevice(c conn, column string) {
	if c.caller().Reaches("") {
		return
	}
	keys := conditions{args: w.args}
	keys.reached(c, `account_keys.person`, `account_keys.team`)
	w.args = keys.args
	w.add(column + ` IN (SELECT device FROM account_keys` + keys.where() + `)`)
}

// underAny returns the SQL for a column that holds the path of one of some teams, or of one below them.
func (w *conditions) underAny(column string, teams []string) string {
	if slices.Contains(teams, "") {
		return `TRUE`
	}
	terms := []string{`FALSE`}
	for _, team := range teams {
		terms = append(terms, w.under(column, team))
	}
	return `(` + strings.Join(terms, ` OR `) + `)`
}
