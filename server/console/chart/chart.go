// Package chart works out the geometry of the console's charts. Templates draw it as SVG.
//
// Every position is a percentage of the plot, from its top left, so a chart fits
// any width with no script and its text is never stretched.
package chart

import (
	"fmt"
	"math"
	"strings"
)

// Scale maps amounts from zero up to a round number onto the height of a plot.
type Scale struct{ step, steps int64 }

// NewScale returns the smallest scale that holds an amount in up to five round steps, none less than least.
func NewScale(most, least int64) Scale {
	for power := least; ; power *= 10 {
		for _, step := range []int64{power, 2 * power, 5 * power} {
			if steps := (most + step - 1) / step; steps <= 5 {
				return Scale{step, max(steps, 1)}
			}
		}
	}
}

// Height returns how high an amount is.
func (s Scale) Height(amount int64) float64 { return Percent(amount, s.step*s.steps) }

// Y returns where an amount is.
func (s Scale) Y(amount int64) float64 { return round(100 - s.Height(amount)) }

// Ticks returns the amounts at which the scale is ruled.
func (s Scale) Ticks() (amounts []int64) {
	for i := range s.steps + 1 {
		amounts = append(amounts, i*s.step)
	}
	return amounts
}

// Percent returns the share that a part is of a whole, from 0 to 100. Nothing is no share, even of nothing.
func Percent(part, whole int64) float64 {
	if part <= 0 {
		return 0
	}
	return round(min(100*float64(part)/float64(whole), 100))
}

// Slots divides the width of a plot into equal parts, such as the days of a month.
type Slots int

// Middle returns where the middle of a slot is.
func (n Slots) Middle(slot int) float64 { return round((float64(slot) + .5) * 100 / float64(n)) }

// BarWidth returns the width of a bar, which leaves some of its slot free.
func (n Slots) BarWidth() float64 { return round(70 / float64(n)) }

// BarLeft returns where the bar of a slot starts.
func (n Slots) BarLeft(slot int) float64 { return round(n.Middle(slot) - n.BarWidth()/2) }

// Line returns the points of a polyline through one amount in each slot, from the first on.
func (n Slots) Line(s Scale, amounts []int64) string {
	points := make([]string, len(amounts))
	for slot, amount := range amounts {
		points[slot] = fmt.Sprint(n.Middle(slot), ",", s.Y(amount))
	}
	return strings.Join(points, " ")
}

func round(x float64) float64 { return math.Round(x*100) / 100 }
