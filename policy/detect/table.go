package detect

import "strings"

// below reads the cells below a label that heads a column of CSV, TSV or a table drawn with bars.
func (l label) below(sc *scan, at int) {
	const longestHeader = 1024
	text := sc.text
	inLine := func(c byte) bool { return c != '\n' }
	lineEnd := skip(text, at, longestHeader, inLine)
	if lineEnd == len(text) || text[lineEnd] != '\n' {
		return
	}
	header := text[skipBack(text, at, longestHeader, inLine):lineEnd]
	sc.effort += len(header)
	separator := mostOf(header, ",;|\t")
	if separator == 0 || strings.ContainsAny(header, "={") {
		return
	}
	index := 0
	for before := header[:len(header)-(lineEnd-at)]; cellEnd(before, separator) < len(before); index++ {
		before = before[cellEnd(before, separator)+1:]
	}
	if sc.readTo == nil {
		sc.readTo = map[column]int{}
	}
	if key := (column{l.words[0], separator, index}); sc.readTo[key] <= lineEnd { // else the header is only repeated
		sc.readTo[key] = l.cells(sc, key, lineEnd+1)
	}
}

// column is one column of a table, under one label.
type column struct {
	label     string
	separator byte
	index     int
}

// cells reads a column from the row at an offset, and returns where it stopped.
func (l label) cells(sc *scan, c column, offset int) int {
	const maxMisses = 20 // rows in a row that have no such value
	text, index, separator, misses := sc.text, c.index, c.separator, 0
	for row := range strings.Lines(text[offset:]) {
		cell := 0
		for i := 0; i < index && cell < len(row); i++ {
			cell += cellEnd(row[cell:], separator) + 1
		}
		start := skip(row, min(cell, len(row)), maxGap, func(c byte) bool { return c == ' ' || c == '"' })
		if misses++; start < len(row) {
			if end := l.read(row, start); end > 0 {
				misses = 0
				sc.addPersonal(l.kind, offset+start, offset+end)
			}
		}
		offset += len(row)
		isRow := strings.IndexByte(row, separator) >= 0 || strings.Contains(row, "---")
		if sc.effort += leadCost + cell; misses > maxMisses || !isRow || sc.exhausted() {
			break
		}
	}
	return offset
}

// mostOf returns the byte of a set that a line has most of, or 0. A tab at the start is indentation.
func mostOf(line, set string) (most byte) {
	line, count := strings.TrimLeft(line, " \t"), 0
	for i := range len(set) {
		if n := strings.Count(line, set[i:i+1]); n > count {
			most, count = set[i], n
		}
	}
	return most
}

// cellEnd returns the end of the first cell of a row. A separator in quotes is part of it.
func cellEnd(row string, separator byte) int {
	quoted := false
	for i := range len(row) {
		if quoted = quoted != (row[i] == '"'); row[i] == separator && !quoted {
			return i
		}
	}
	return len(row)
}
