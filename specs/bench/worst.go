//go:build unix

package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"halofy-agent/specs/bench/tour"
)

// column is the medians of some things on one input, in milliseconds by name. One of them is tour.Floor.
type column struct {
	title   string
	medians map[string]float64
}

func (c column) ratio(name string) float64 { return c.medians[name] / c.medians[tour.Floor] }

// worstFirst prints a table of times, each with its ratio to its own column's floor.
func (b *bench) worstFirst(title, floor string, columns ...column) {
	worst := map[string]float64{}
	for _, c := range columns {
		for name := range c.medians {
			worst[name] = max(worst[name], c.ratio(name))
		}
	}
	delete(worst, tour.Floor)
	names := slices.SortedFunc(maps.Keys(worst), func(x, y string) int { return cmp.Compare(worst[y], worst[x]) })
	row := func(label, name string) {
		fmt.Printf("%-50s", label)
		for _, c := range columns {
			if _, timed := c.medians[name]; timed {
				fmt.Printf(" %9.2f ms %7.1fx", c.medians[name], c.ratio(name))
			} else {
				fmt.Printf(" %21s", "")
			}
		}
		fmt.Println()
	}

	fmt.Printf("\n%-50s", fmt.Sprintf("%d %s, the worst first", len(names), title))
	for _, c := range columns {
		fmt.Printf(" %21s", c.title)
	}
	fmt.Println()
	for _, name := range names[:min(len(names), b.worst)] {
		row(name, name)
	}
	if middle := names[len(names)/2]; len(names) > b.worst {
		row("the middle one: "+middle, middle)
	}
	row("the floor: "+floor, tour.Floor)
}
