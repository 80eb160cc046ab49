package detect

import "strings"

// privateKey finds a PEM or PGP private key, whole or cut off. Its lines may be indented, numbered or quoted.
func privateKey(sc *scan, at int) int {
	const dashes = "-----"
	text := sc.text
	label := skip(text, at+len(dashes), maxLook/2, func(c byte) bool { return isWord(c) || c == ' ' })
	if !strings.HasPrefix(text[label:], dashes) || !strings.Contains(strings.ToUpper(text[at:label]), "PRIVATE KEY") {
		return 0
	}
	start := label + len(dashes)
	body, _, _ := strings.Cut(text[start:], dashes)
	end := keyEnd(body)
	if end == 0 {
		return 0
	}
	footer := skip(text, start+len(body), maxGap, func(c byte) bool { return c == '-' })
	if len(body)-end <= maxLook/2 && afterAny(text, footer, "end ") >= 0 {
		name := skip(text, footer, maxLook/2, func(c byte) bool { return isWord(c) || c == ' ' })
		end = skip(text, name, len(dashes), func(c byte) bool { return c == '-' }) - start
	}
	sc.add(kindPrivateKey, at, start+end)
	return start + end
}

// keyEnd returns where the lines of base64 at the start of a key's body end, or 0 if there are none.
func keyEnd(body string) (end int) {
	const shortestLine = 24
	gap := maxLook // before the first line there may be headers
	for at := 0; at < len(body) && at-end <= gap; at++ {
		stop := skip(body, at, len(body), isBase64)
		run := body[at:stop]
		// The last line may be short: padded, or where the text was cut.
		last := end > 0 && run != "" && (strings.HasSuffix(run, "=") || !all(run, isDigit) && at-end <= 2 &&
			byteAt(body, at-1) == '\n' && !isBlank(byteAt(body, stop)))
		if len(run) >= shortestLine && (end > 0 || some(run, isUpper) && (some(run, isDigit) || isRandom(run))) {
			end, gap = stop, maxLook/4
		} else if last {
			return stop
		}
		at = stop
	}
	return end
}

// kubernetesSecret finds the values under data and stringData in each YAML document of kind Secret.
func kubernetesSecret(sc *scan, at int) int {
	const kind = "kind: Secret"
	if !strings.HasPrefix(sc.text[at:], kind) || isWord(byteAt(sc.text, at+len(kind))) {
		return 0
	}
	offset := 0
	for document := range strings.SplitAfterSeq(sc.text, "\n---") {
		if strings.Contains(document, kind+"\n") || strings.Contains(document, kind+"\r") {
			secretData(sc, document, offset)
		}
		offset += len(document)
	}
	return len(sc.text)
}

func secretData(sc *scan, document string, offset int) {
	block, entry := -1, -1 // the indents of "data:" and of its keys, while inside it
	for line := range strings.Lines(document) {
		content := strings.TrimSpace(line)
		indent := strings.Index(line, content)
		end := offset + indent + len(content)
		offset += len(line)
		switch {
		case content == "" || content[0] == '#':
		case content == "data:" || content == "stringData:":
			block, entry = indent, -1
		case block < 0 || indent <= block:
			block = -1
		default:
			if entry < 0 || indent <= entry { // else it is a further line of a value
				entry = indent
				_, content, _ = strings.Cut(content, ": ")
			}
			if !isStandIn(strings.Trim(content, `"'`)) {
				sc.add(kindSecret, end-len(content), end)
			}
		}
	}
}
