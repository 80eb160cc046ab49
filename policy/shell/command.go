package shell

import (
	"slices"
	"strings"
)

// The options of curl and wget that take a value. One that is missing here makes its value pass for an address.
const (
	curlOptions = "-A -b -c -C -d -D -e -E -F -H -K -m -o -P -Q -r -t -T -u -U -w -x -X -y -Y -z --url --output" +
		" --output-dir --header --request --data --data-raw --data-binary --data-urlencode --data-ascii --json --form" +
		" --form-string --user --user-agent --referer --cookie --cookie-jar --config --dump-header --write-out" +
		" --upload-file --max-time --connect-timeout --retry --retry-delay --retry-max-time --max-redirs --max-filesize" +
		" --limit-rate --range --continue-at --cacert --capath --cert --cert-type --key --key-type --pass --ciphers" +
		" --proxy --proxy-user --noproxy --socks5 --socks5-hostname --resolve --connect-to --interface --unix-socket" +
		" --abstract-unix-socket --netrc-file --oauth2-bearer --aws-sigv4 --proto --proto-redir --proto-default" +
		" --stderr --trace --trace-ascii --url-query --variable --tls-max --speed-limit --speed-time --time-cond"
	wgetOptions = "-a -A -B -D -e -i -I -l -o -O -P -Q -R -t -T -U -w -X --output-document --output-file" +
		" --append-output --directory-prefix --input-file --header --user-agent --referer --method --post-data" +
		" --post-file --body-data --body-file --user --password --http-user --http-password --tries --timeout --wait" +
		" --waitretry --level --accept --reject --domains --limit-rate --load-cookies --save-cookies --ca-certificate" +
		" --certificate --private-key --progress --execute --quota --config --cut-dirs"
)

// Addresses returns what curl or wget is asked to fetch without a scheme, such as "example.com/a".
func (c *Command) Addresses() []string {
	var addresses []string
	switch c.Argv[0] {
	case "curl":
		line := c.line(curlOptions)
		addresses = append(texts(line.operands), line.values("--url")...)
	case "wget":
		addresses = c.operands(wgetOptions)
	}
	return slices.DeleteFunc(addresses, func(address string) bool {
		scheme, _, found := strings.Cut(address, "://")
		return address == "" || address == "-" || found && !strings.ContainsAny(scheme, "/?#")
	})
}

// Contained reports whether the command runs in a container, where paths and programs are not this device's.
func (c *Command) Contained() bool {
	return slices.ContainsFunc(c.Via, func(wrapper string) bool {
		program, _, _ := strings.Cut(wrapper, " ")
		return listed("docker docker-compose podman nerdctl kubectl oc", program)
	})
}

// line takes the arguments apart, given the options that take a value.
func (c *Command) line(valued string) invocation {
	args := make([]word, len(c.Argv)-1)
	for i, arg := range c.Argv[1:] {
		args[i].text = arg
	}
	return (&wrapper{valued: valued, operands: many, traits: stays}).parse(args)
}

func (c *Command) operands(valued string) []string { return texts(c.line(valued).operands) }

// values returns the value of each of the listed options that was given.
func (line invocation) values(names string) []string {
	var values []string
	for _, given := range line.options {
		if listed(names, given.name) {
			values = append(values, given.value.text)
		}
	}
	return values
}
