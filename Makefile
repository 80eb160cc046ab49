# Every step compiles with the same settings, so that all share Go's build cache.
export CGO_ENABLED := 0

# Hosts and linters are installed here, outside the repository.
export HALOFY_TEST_TOOLS ?= /var/tmp/halofy-tools
export PATH := $(HALOFY_TEST_TOOLS)/lint/bin:$(PATH)
HOSTS := $(HALOFY_TEST_TOOLS)/hosts

# Some hosts need a newer Node.js than Debian has.
NODE := 24.16.0

# fetch installs in a folder the packages under one key of specs/native/package.json.
fetch = mkdir -p '$1'; npm install --prefix '$1' --save-exact --ignore-scripts --no-audit --no-fund \
	$$(node -p 'Object.entries(require("./specs/native/package.json").$2).map(d => d.join("@")).join(" ")'); \
	node '$1/node_modules/@anthropic-ai/claude-code/install.cjs'

# A peer's command reaches the benchmark as it was typed, quotes and dollars included.
override PEER := $(value PEER)
export PEER

# The spec files that have the native build tag.
NATIVE = $(shell grep -rlE --include='*_test.go' '^//go:build.*[^!]native' .)

# Vet needs every dependency compiled, and for another OS that code is never run. The specs of
# packaging/macos compile with the same flags, and so find both architectures in the cache.
UNOPTIMIZED := -gcflags='all=-N -l -dwarf=false'

# Debian's packages that the native specs build, sign and inspect ours with.
TEST_PACKAGES := debootstrap wixl wixl-data msitools lintian rpm libarchive-tools 7zip llvm osslsigncode \
	binutils gnupg debsig-verify shellcheck openssl python3 chromium tmux curl

.PHONY: build packages test test-native test-wine chaos soak faults fuzz race fixture test-tools lint try untry bench clean

build:
	go build -o bin/ ./cmd/...

# VERSION, FORMATS, ARCH and MAINTAINER are optional. Files are dated as the last commit is.
packages: export SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null)
packages:
	go run ./packaging $${VERSION:+-version "$$VERSION"} $${FORMATS:+-formats "$$FORMATS"} \
		$${ARCH:+-arch "$$ARCH"} $${MAINTAINER:+-maintainer "$$MAINTAINER"}

test:
	go test ./...

# The longest suite starts first, and the others run beside it.
test-native: test-tools build
	go test -tags native -count=1 -timeout=20m ./specs/native $(sort $(dir $(NATIVE))) -ginkgo.fail-on-empty

test-wine: test-tools
	go test -tags wine -count=1 -timeout 30m ./specs/wine

# The long forms of two native specs; see docs/resilience.md.
LONG = go test -tags native -count=1 -timeout=0 -v ./specs/chaos -ginkgo.v -ginkgo.timeout=1000h -seed=$(or $(SEED),1)

chaos: build
	$(LONG) -ginkgo.label-filter=kills -kills=$(or $(KILLS),1000) -database=$(or $(DATABASE),sqlite)

soak: build
	$(LONG) -ginkgo.label-filter=soak -duration=$(or $(DURATION),30m)

# FUZZTIME, FUZZ, WORKERS and PACKAGES are optional.
fuzz:
	specs/fuzz $(or $(PACKAGES),./...)

race:
	go run ./specs/race $(or $(PACKAGES),./...)

# The namespace keeps this machine's name, and your account's, out of the fixture.
fixture: build
	unshare --map-root-user --uts sh -c 'hostname laptop && go run ./specs/formats/keep \
		specs/formats/testdata/$(or $(VERSION),$(error name the release, as in VERSION=0.2.0))'

# Every kind of damage to every file, full and read-only disks, and 60,000 devices at once.
FAULTS = -count=1 -timeout=0 -v ./specs/faults -long -ginkgo.v -ginkgo.seed=$(or $(SEED),1)

faults:
	go test -tags native $(FAULTS)
	go test $(FAULTS)

test-tools:
	@test "$$(id -u)" = 0 || { echo 'Native specs make namespaces and accounts: run this as root.' >&2; exit 1; }
	@go mod download # the specs compile for other systems, with no network
	@ls '$(HALOFY_TEST_TOOLS)'/node/conda-meta/nodejs-$(NODE)-*.json >/dev/null 2>&1 || { set -ex; \
		micromamba create --yes --quiet --prefix '$(HALOFY_TEST_TOOLS)/node' --channel conda-forge nodejs=$(NODE); }
	@cmp -s specs/native/package.json '$(HOSTS)/installed.json' || { set -ex; \
		$(call fetch,$(HOSTS),dependencies); $(call fetch,$(HALOFY_TEST_TOOLS)/newest,newest); \
		chmod a+rX '$(HALOFY_TEST_TOOLS)'; chmod -R a+rX '$(HALOFY_TEST_TOOLS)'/node '$(HALOFY_TEST_TOOLS)'/newest '$(HOSTS)'; \
		cp specs/native/package.json '$(HOSTS)/installed.json'; }
	@missing=$$(for p in $(TEST_PACKAGES); do dpkg-query -Wf '$${Status}' $$p 2>&1 | grep -q 'ok installed' || echo $$p; done; \
		ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || echo postgresql); \
		test -z "$$missing" || { set -ex; apt-get update -q; \
		DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends $$missing; }
	@specs/sandbox/debian-root '$(HALOFY_TEST_TOOLS)/roots/systemd' bookworm \
		systemd,systemd-sysv,dbus,dbus-user-session,libpam-systemd,login,procps,rpm

lint:
	regal lint rego
	GOOS=linux golangci-lint run
	GOOS=linux go vet -tags native,wine ./...
	GOOS=darwin GOARCH=arm64 go vet $(UNOPTIMIZED) ./...
	GOOS=darwin GOARCH=amd64 go vet $(UNOPTIMIZED) ./...
	GOOS=windows GOARCH=amd64 go vet $(UNOPTIMIZED) ./...
	go run ./specs/typecheck linux/arm64 windows/arm64

try: build
	go run ./specs/try

untry: build
	go run ./specs/try -undo

bench: build
	go run ./specs/bench $${PEER:+-peer "$$PEER"}

clean:
	rm -rf bin dist
