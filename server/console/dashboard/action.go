package dashboard

import (
	"cmp"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// actionPath starts the path of every action. A GET asks, and a POST to the same address acts.
const actionPath = "/do/"

// action is one thing that can be done from the console. Its address names what it is done to.
type action struct {
	section string // its path
	route   string // of the API, which decides who may
	// form says what is about to happen. What it shows of the target comes from the API, never from the link.
	form func(*visit) form
	do   func(*visit) outcome
}

// form is the page on which an action is confirmed.
type form struct {
	Title, Text, Button string
	Danger              bool
	Back                string // where to go after, if not to the section
	Facts               [][2]string
	Changes             []file
	Fields              []field
}

// field is a text box, a choice if it has Options, or a check box.
type field struct {
	Name, Label, Hint, Value string
	Options                  [][2]string // values and their words
	Check, Optional, Teams   bool        // the last suggests teams
}

// outcome is what an action did. A secret is shown once, on a page of its own.
type outcome struct{ Notice, Secret, Text string }

func actions() map[string]action {
	all := map[string]action{}
	for _, group := range []map[string]action{fleetActions(), peopleActions(), budgetActions(), governActions()} {
		maps.Copy(all, group)
	}
	return all
}

// prepare returns the form, for someone who may use it.
func (a action) prepare(v *visit) form {
	if !v.Allows(a.route) {
		v.err = admin.Refuse(admin.Forbidden, "your role (%s) does not allow this; ask an owner", v.Caller().Rights)
	}
	f := a.form(v)
	f.Back = cmp.Or(f.Back, a.section)
	return f
}

func (a action) ask(v *visit) { v.show("action", data{"Form": a.prepare(v)}) }

func (a action) perform(v *visit) {
	f := a.prepare(v)
	if v.err != nil {
		v.show("action", nil)
		return
	}
	switch done := a.do(v); {
	case v.err != nil:
		for i := range f.Fields { // as they were filled in
			f.Fields[i].Value = v.r.PostForm.Get(f.Fields[i].Name)
		}
		v.render("action", data{"Form": f})
	case done.Secret != "":
		v.show("secret", data{"Done": done, "Back": f.Back})
	default:
		v.leave(f.Back, done.Notice)
	}
}

// value returns a field of the form that was posted, or else a parameter of the address.
func (v *visit) value(name string) string {
	text := v.Param(name)
	if v.r.Method == http.MethodPost && v.r.PostForm.Has(name) {
		text = v.r.PostForm.Get(name)
	}
	if text = strings.TrimSpace(text); !event.IsLabel(text) {
		v.refuse("the %s is too long, or is not printable text; type it again", name)
	}
	return text
}

func (v *visit) checked(name string) bool { return v.r.PostForm.Get(name) != "" }

func (v *visit) integer(name string) int64 {
	n, err := strconv.ParseInt(cmp.Or(v.value(name), "0"), 10, 32)
	if err != nil {
		v.refuse("the %s must be a whole number; type it again", name)
	}
	return n
}

// amount reads dollars or tokens. It is nil if the field is empty.
func (v *visit) amount(name string, parse func(string) (int64, error)) *int64 {
	text := v.value(name)
	if text == "" {
		return nil
	}
	n, err := parse(text)
	if err != nil {
		v.refuse("%.40q is not an amount: %v", text, err)
	}
	return &n
}

// several reads a list that is separated by commas or spaces.
func (v *visit) several(name string) []string {
	return strings.Fields(strings.ReplaceAll(v.r.PostForm.Get(name), ",", " "))
}
