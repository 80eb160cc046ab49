package prices

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"time"
)

type publicPrice struct {
	Constraint struct {
		StartDate string `json:"start_date"`
		StartTime string `json:"start_time"`
		EndTime   string `json:"end_time"`
	}
	Prices publicRates
}

type publicRates struct {
	Input        *publicRate `json:"input_mtok"`
	CacheRead    *publicRate `json:"cache_read_mtok"`
	CacheWrite   *publicRate `json:"cache_write_mtok"`
	CacheWrite1h *publicRate `json:"cache_write_1h_mtok"`
	Output       *publicRate `json:"output_mtok"`
}

// convertSchedule returns nil for a model that is not priced by input and output tokens.
func convertSchedule(raw json.RawMessage) (schedule Schedule, err error) {
	public := make([]publicPrice, 1)
	if bytes.HasPrefix(raw, []byte("[")) {
		err = json.Unmarshal(raw, &public)
	} else {
		err = json.Unmarshal(raw, &public[0].Prices)
	}
	if err != nil {
		return nil, err
	}
	for _, p := range public {
		if p.Prices.Input == nil || p.Prices.Output == nil {
			return nil, nil
		}
		price := Price{Tiers: p.Prices.tiers()}
		if date := p.Constraint.StartDate; date != "" {
			if price.Since, err = time.Parse(time.DateOnly, date); err != nil {
				return nil, err
			}
		}
		if price.From, err = utcClock(p.Constraint.StartTime); err != nil {
			return nil, err
		}
		if price.To, err = utcClock(p.Constraint.EndTime); err != nil {
			return nil, err
		}
		schedule = append(schedule, price)
	}
	return schedule, nil
}

func utcClock(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	t, err := time.Parse("15:04:05Z07:00", text)
	return t.UTC().Format(time.TimeOnly), err
}

// tiers gives cached tokens the price of input, where they have none of their own.
func (p publicRates) tiers() (tiers []Tier) {
	read, write := cmp.Or(p.CacheRead, p.Input), cmp.Or(p.CacheWrite, p.Input)
	hour := cmp.Or(p.CacheWrite1h, write)
	starts := []float64{0}
	for _, rate := range []*publicRate{p.Input, read, write, hour, p.Output} {
		for _, tier := range rate.Tiers {
			starts = append(starts, tier.Start)
		}
	}
	slices.Sort(starts)
	for _, n := range slices.Compact(starts) {
		rates := Rates{p.Input.above(n), read.above(n), write.above(n), hour.above(n), p.Output.above(n)}
		tiers = append(tiers, Tier{int64(n), rates})
	}
	return tiers
}

// publicRate is in dollars for a million tokens: a number, or one for each tier.
type publicRate struct {
	Base  float64
	Tiers []struct{ Start, Price float64 }
}

func (r *publicRate) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, &r.Base)
	}
	type tiered publicRate
	return json.Unmarshal(data, (*tiered)(r))
}

func (r *publicRate) above(tokens float64) int64 {
	dollars, start := r.Base, 0.0
	for _, tier := range r.Tiers {
		if start <= tier.Start && tier.Start <= tokens {
			dollars, start = tier.Price, tier.Start
		}
	}
	return int64(math.Round(dollars * Dollar))
}
