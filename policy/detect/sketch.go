package detect

import (
	"math"
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// byteSet is a set of bytes.
type byteSet [4]uint64

func (s *byteSet) has(c byte) bool { return s[c>>6]&(1<<(c&63)) != 0 }

func (s *byteSet) add(low, high rune) {
	for c := low; c <= high; c++ {
		s[c>>6] |= 1 << (c & 63)
	}
}

func (s *byteSet) join(other byteSet) {
	for i, bits := range other {
		s[i] |= bits
	}
}

// classOf returns the bytes that an expression for one character can match.
func classOf(re *syntax.Regexp) (set byteSet) {
	if re.Op != syntax.OpCharClass {
		set.add(0, 255)
		return set
	}
	for i := 0; i < len(re.Rune); i += 2 {
		low, high := re.Rune[i], re.Rune[i+1]
		set.add(low, min(high, unicode.MaxASCII))
		// The Kelvin sign and the long s are there by case folding, and in no secret.
		if high > unicode.MaxASCII && (high > low || high != '\u212a' && high != '\u017f') {
			set.add(utf8.RuneSelf, 255)
		}
	}
	return set
}

// sketch is a loose and fast likeness of an expression: it accepts all that the expression does, and little more.
// Where a regexp tracks each way to match, a sketch tracks only the range of offsets that its steps can have reached.
type sketch []step

// step is a run of bytes from one set, a choice between sketches, or a place such as a word boundary.
type step struct {
	set      byteSet // for a choice, the bytes with which it can start
	min, max int     // for a choice, min is 1 if it must take a byte
	choices  []sketch
	place    syntax.Op
}

const unbounded = math.MaxInt32

func sketchOf(re *syntax.Regexp) (s sketch) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, c := range []byte(string(re.Rune)) {
			one := step{min: 1, max: 1}
			one.set.add(rune(c), rune(c))
			if folds := re.Flags&syntax.FoldCase != 0; folds && isLetter(c) {
				one.set.add(rune(c^0x20), rune(c^0x20))
			} else if folds && c >= utf8.RuneSelf {
				one.set.add(utf8.RuneSelf, 255)
			}
			s = append(s, one)
		}
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		one := step{set: classOf(re), min: 1, max: 1}
		if one.set.has(utf8.RuneSelf) {
			one.max = utf8.UTFMax
		}
		return sketch{one}
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range re.Sub {
			s = append(s, sketchOf(sub)...)
		}
	case syntax.OpAlternate:
		var choices []sketch
		for _, sub := range re.Sub {
			choices = append(choices, sketchOf(sub))
		}
		return choose(choices...)
	case syntax.OpQuest:
		return repeat(sketchOf(re.Sub[0]), 0, 1)
	case syntax.OpStar:
		return repeat(sketchOf(re.Sub[0]), 0, -1)
	case syntax.OpPlus:
		return repeat(sketchOf(re.Sub[0]), 1, -1)
	case syntax.OpRepeat:
		return repeat(sketchOf(re.Sub[0]), re.Min, re.Max)
	case syntax.OpWordBoundary, syntax.OpBeginText, syntax.OpEndText:
		return sketch{{place: re.Op}}
	}
	return s
}

func choose(choices ...sketch) sketch {
	choice := step{choices: choices, min: 1}
	for _, c := range choices {
		if len(c) == 0 || c[0].min == 0 {
			choice.min = 0
			continue
		}
		choice.set.join(c[0].set)
	}
	return sketch{choice}
}

// repeat takes a body from least to most times. A negative most means without end.
func repeat(body sketch, least, most int) (s sketch) {
	if len(body) == 1 && body[0].choices == nil && body[0].place == 0 {
		run := step{set: body[0].set, min: least * body[0].min, max: unbounded}
		if most >= 0 {
			run.max = min(most*body[0].max, unbounded)
		}
		return sketch{run}
	}
	for range least {
		s = append(s, body...)
	}
	for range most - least {
		s = append(s, choose(body, nil)...)
	}
	if most < 0 {
		s = append(s, step{set: classOf(&syntax.Regexp{Op: syntax.OpAnyChar}), max: unbounded})
	}
	return s
}

// first returns the bytes with which a match can start, and whether one can be empty.
func (s sketch) first() (set byteSet, empty bool) {
	for _, st := range s {
		set.join(st.set)
		optional := st.choices == nil && st.min == 0
		for _, choice := range st.choices {
			starts, none := choice.first()
			set.join(starts)
			optional = optional || none
		}
		if !optional {
			return set, false
		}
	}
	return set, true
}

// tracing follows a sketch through a text.
type tracing struct {
	text     string
	furthest int // no match can end after this
}

// follow takes the offsets from low to high at which a sketch may start, and returns those at which it may end.
// If there are none, low is above high.
func (t *tracing) follow(s sketch, low, high int) (int, int) {
	for i := 0; i < len(s) && low <= high; i++ {
		switch st := &s[i]; {
		case st.place != 0:
			low, high = t.place(st.place, low, high)
		case st.choices != nil:
			low, high = t.choose(st, low, high)
		case low == high && st.max == 1 && st.min == 1:
			if low == len(t.text) || !st.set.has(t.text[low]) {
				return 1, 0
			}
			low, high = low+1, high+1
		default:
			low, high = t.run(st, low, high)
		}
		t.furthest = max(t.furthest, high)
	}
	return low, high
}

func (t *tracing) place(op syntax.Op, low, high int) (first, last int) {
	switch {
	case op == syntax.OpBeginText:
		return low, 0
	case op == syntax.OpEndText:
		return len(t.text), high
	case low == high && isWord(byteAt(t.text, low-1)) == isWord(byteAt(t.text, low)):
		return 1, 0
	}
	return low, high
}

func (t *tracing) choose(st *step, low, high int) (first, last int) {
	if st.min > 0 {
		high = min(high, len(t.text)-1)
		for low <= high && !st.set.has(t.text[low]) {
			low++
		}
		for high > low && !st.set.has(t.text[high]) {
			high--
		}
	}
	first, last = unbounded, 0
	for i := 0; i < len(st.choices) && low <= high; i++ {
		if from, to := t.follow(st.choices[i], low, high); from <= to {
			first, last = min(first, from), max(last, to)
		}
	}
	return first, last
}

func (t *tracing) run(st *step, low, high int) (first, last int) {
	first, last = unbounded, 0
	limit := min(len(t.text), high+st.max)
	for start := low; start <= high; {
		end := start
		for end < limit && st.set.has(t.text[end]) {
			end++
		}
		if end-start >= st.min {
			first, last = min(first, start+st.min), end
		}
		start = end + 1
	}
	return first, last
}
