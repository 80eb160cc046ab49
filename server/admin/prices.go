package admin

import (
	"time"

	"halofy-agent/server/prices"
)

// Prices is what the server prices responses by.
type Prices struct {
	Source    string    `json:"source"` // of the latest list
	Retrieved time.Time `json:"retrieved"`
	Models    []Priced  `json:"models"`
	Next      string    `json:"next,omitempty"` // as in a Page, if one was asked for
	Unpriced  []string  `json:"unpriced"`       // models that have usage, and no price
}

// Priced is a model that has a price.
type Priced struct {
	prices.Model
	Custom  bool          `json:"custom,omitempty"` // an administrator set it
	Current []prices.Tier `json:"current"`          // which of Prices holds now
}

// Repricing is the part that all changes of price share.
type Repricing struct {
	// RepriceSince is the date from which usage that has a price is priced anew.
	// Without it, only usage that has none is.
	RepriceSince string `json:"reprice_since,omitempty"`
}

// NewPrice sets rates in one tier of a model's price, in micro-dollars for a
// million tokens. Nil leaves a rate as it is.
type NewPrice struct {
	Model        string `json:"model"`
	Above        int64  `json:"above,omitempty"`
	Input        *int64 `json:"input,omitempty"`
	CacheRead    *int64 `json:"cache_read,omitempty"`
	CacheWrite   *int64 `json:"cache_write,omitempty"`
	CacheWrite1h *int64 `json:"cache_write_1h,omitempty"`
	Output       *int64 `json:"output,omitempty"`
	Repricing
}

// NewList brings the server's list up to date. Models that it lacks keep their price.
type NewList struct {
	prices.List
	Repricing
}

// Repriced answers a change of price.
type Repriced struct {
	Price     *Priced `json:"price,omitempty"` // what the one model concerned now has, if anything
	Responses int64   `json:"repriced_responses"`
}
