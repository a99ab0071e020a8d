# Every target installs the tools that it needs; see docs/development.md.

# A static binary runs as it is in the cluster.
export CGO_ENABLED := 0
PREFIX ?= $(HOME)/.local

.PHONY: build install up down test test-integration test-e2e lint generate

build:
	go build -ldflags='-s -w' -o bin/tsbup ./cmd/tsbup

install: build
	install -d $(PREFIX)/bin
	install bin/tsbup $(PREFIX)/bin/tsbup

up: build
	hack/dev bin/tsbup start
	@echo; echo 'From this checkout, put hack/dev before a command to reach that cluster:'
	@echo '  hack/dev bin/tsbup provision db --class postgresql --bind'
	@echo '  hack/dev kubectl get secret db'

down: build
	hack/dev bin/tsbup delete --yes
	hack/dev --down

test: test-integration test-e2e

# The unit tests too. "make lint" runs go vet.
test-integration:
	hack/with-tools go test -vet=off -tags integration ./...

# Nothing can be downloaded from inside hack/dev, so the tests are built outside it.
test-e2e: build
	go test -vet=off -tags e2e -c -o bin/e2e.test ./e2e
	cd e2e && ../hack/dev ../bin/e2e.test -test.v -test.timeout 40m -test.run '$(RUN)'

generate:
	hack/generate
