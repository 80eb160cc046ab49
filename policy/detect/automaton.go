package detect

// maxLead is how much of a lead the automaton holds. Rules check the rest, and the table stays small.
const maxLead = 6

// automaton finds all leads in one pass, in any case (Aho-Corasick).
type automaton struct {
	class [256]uint8 // the column of each byte; 0 for those in no lead
	table []uint16   // the next state, by state and column
	ends  [][]hit    // the leads that end in each state
}

const (
	columns = 64
	// ending marks the states in which a lead ends.
	ending = 1 << 15
)

type hit struct {
	rule   uint16
	length uint8
}

func newAutomaton(rules []rule) *automaton {
	a := &automaton{table: make([]uint16, columns), ends: make([][]hit, 1)}
	used := uint8(0)
	for index, r := range rules {
		for _, lead := range r.leads {
			lead = lead[:min(len(lead), maxLead)]
			for _, c := range []byte(lead) {
				if a.class[c] == 0 {
					used++
					a.class[c] = used
				}
			}
			a.insert(lead, hit{uint16(index), uint8(len(lead))})
		}
	}
	for c := byte('a'); c <= 'z'; c++ {
		a.class[c-'a'+'A'] = a.class[c]
	}
	a.link()
	return a
}

func (a *automaton) insert(lead string, h hit) {
	state := 0
	for _, c := range []byte(lead) {
		cell := state*columns + int(a.class[c])
		if a.table[cell] == 0 {
			a.table[cell] = uint16(len(a.ends))
			a.table, a.ends = append(a.table, make([]uint16, columns)...), append(a.ends, nil)
		}
		state = int(a.table[cell])
	}
	if ends := a.ends[state]; len(ends) == 0 || ends[len(ends)-1] != h {
		a.ends[state] = append(ends, h)
	}
}

// link turns the tree of leads into a full table: each state borrows from its longest suffix that is also a state.
func (a *automaton) link() {
	suffix := make([]int, len(a.ends))
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		state := queue[0]
		for column := range columns {
			cell, borrowed := &a.table[state*columns+column], a.table[suffix[state]*columns+column]
			if *cell == 0 {
				*cell = borrowed
				continue
			}
			if state != 0 {
				suffix[*cell] = int(borrowed)
				a.ends[*cell] = append(a.ends[*cell], a.ends[borrowed]...)
			}
			queue = append(queue, int(*cell))
		}
	}
	for i, state := range a.table {
		if len(a.ends[state]) > 0 {
			a.table[i] |= ending
		}
	}
}

// next reads on from an offset and a state to where the next lead ends, or returns -1.
func (a *automaton) next(text string, from int, state uint) (int, uint) {
	table, class := a.table, &a.class
	for i := from; i < len(text); i++ {
		state = uint(table[state*columns+uint(class[text[i]])])
		if state >= ending {
			return i + 1, state - ending
		}
	}
	return -1, 0
}

func (a *automaton) hits(state uint) []hit { return a.ends[state] }
