# Every target installs the tools that it needs; see docs/development.md.

# A static binary runs as it is in the cluster.
export CGO_ENABLED := 0
PREFIX ?= $(HOME)/.local

.PHONY: build install

build:
	go build -ldflags='-s -w' -o bin/tsbup ./cmd/tsbup

install: build
	install -d $(PREFIX)/bin
	install bin/tsbup $(PREFIX)/bin/tsbup
