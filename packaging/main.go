// Packaging builds what an administrator installs, on Linux and for every system:
//
//	go run ./packaging
//	go run ./packaging -formats deb,rpm -arch amd64 -version 1.2.0
//
// Each format has a package below this one. With SOURCE_DATE_EPOCH set, the same
// source gives the same bytes until they are signed. See docs/packages.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/Masterminds/semver/v3"

	"halofy-agent/packaging/gpg"
	"halofy-agent/protocol"
)

func main() {
	log.SetFlags(0)
	r, err := parse()
	if err != nil {
		log.Println("packaging:", err)
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = r.build(ctx)
	stop()
	if err != nil {
		log.Fatalln("packaging:", err)
	}
}

func parse() (*release, error) {
	r := &release{key: gpg.Key(os.Getenv(gpg.KeyVar)), epoch: time.Now().UTC().Truncate(time.Second)}
	allFormats, allArches := slices.Sorted(maps.Keys(formats())), []string{"amd64", "arm64"}
	flag.StringVar(&r.version, "version", protocol.Version, "the `VERSION` of the packages, and of the programs in them")
	flag.StringVar(&r.out, "out", "dist", "the `DIR` to write to")
	flag.StringVar(&r.maintainer, "maintainer", "Halofy agent maintainers <maintainers@example.com>",
		"the `CONTACT` that the Linux packages name")
	names := flag.String("formats", strings.Join(allFormats, ","), "what to build, as a `LIST`")
	arches := flag.String("arch", strings.Join(allArches, ","), "the architectures of the Linux packages, as a `LIST`")
	flag.Parse()

	if flag.NArg() > 0 {
		return nil, fmt.Errorf("%q is not a flag; -h lists them", flag.Arg(0))
	}
	r.version = strings.TrimPrefix(r.version, "v") // as a tag has it
	if _, err := semver.StrictNewVersion(r.version); err != nil {
		return nil, fmt.Errorf("-version %q: expected one such as 1.2.0 or 1.2.0-rc.1", r.version)
	}
	if text := os.Getenv("SOURCE_DATE_EPOCH"); text != "" {
		seconds, err := strconv.ParseUint(text, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("SOURCE_DATE_EPOCH is %q: expected seconds since 1970", text)
		}
		r.epoch = time.Unix(int64(seconds), 0).UTC()
	}
	var badFormat, badArch error
	r.formats, badFormat = choose("-formats", *names, allFormats)
	r.arches, badArch = choose("-arch", *arches, allArches)
	return r, errors.Join(badFormat, badArch)
}

// choose reads a list of some of the known names.
func choose(flag, list string, known []string) ([]string, error) {
	chosen := strings.Fields(strings.ToLower(strings.ReplaceAll(list, ",", " ")))
	if len(chosen) == 0 || slices.ContainsFunc(chosen, func(name string) bool { return !slices.Contains(known, name) }) {
		return nil, fmt.Errorf("%s %q: expected some of %s", flag, list, strings.Join(known, ","))
	}
	slices.Sort(chosen)
	return slices.Compact(chosen), nil
}
