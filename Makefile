# Every target installs the tools that it needs; see docs/development.md.

# A static binary runs as it is in the cluster.
export CGO_ENABLED := 0
PREFIX ?= $(HOME)/.local

.PHONY: build install up down test test-integration test-unit-race test-race test-e2e test-starters test-restarts screenshot test-chaos chaos daily-loop bench lint generate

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

test: test-integration test-chaos test-e2e

# The unit tests too. "make lint" runs go vet.
test-integration:
	hack/with-tools go test -vet=off -tags integration ./...

# By default a program under the race detector sleeps for a second as it exits, and the CLI's scripts run hundreds.
RACE := CGO_ENABLED=1 GORACE=atexit_sleep_ms=0

test-unit-race:
	$(RACE) go test -vet=off -race -timeout 30m ./...

test-race:
	$(RACE) hack/with-tools go test -vet=off -race -p 1 -timeout 30m -tags integration ./...

# $(call on-cluster,FOLDER,FLAGS) runs the tests in FOLDER that match RUN.
# They are built outside hack/dev, since nothing can be downloaded from inside.
define on-cluster
go test -vet=off -tags e2e -c -o bin/$(notdir $1).test ./$1
cd $1 && $(CURDIR)/hack/dev $(CURDIR)/bin/$(notdir $1).test -test.timeout 1h -test.run '$(RUN)' $2
endef

test-e2e: build
	hack/build-shipped
	hack/build-released
	$(call on-cluster,internal/data/driver,$(if $(V),-test.v))
	$(call on-cluster,e2e,$(if $(V),-test.v))

test-starters: build
	go test -vet=off -tags e2e,starters -c -o bin/driver.test ./internal/data/driver
	cd internal/data/driver && $(CURDIR)/hack/with-starters $(CURDIR)/bin/driver.test -test.v -test.run '$(RUN)'
	go test -vet=off -tags e2e -c -o bin/starters.test ./e2e/starters
	cd e2e/starters && $(CURDIR)/hack/with-starters $(CURDIR)/bin/starters.test -test.v -test.timeout 1h -test.run '$(RUN)'

RESTARTS ?= 10
test-restarts: RUN := ThroughRestartsAndUpdates
test-restarts: build
	$(call on-cluster,e2e,-test.v -restarts $(RESTARTS))

screenshot: export TSBUP_SCREENSHOT := $(CURDIR)/docs/images/console.png
screenshot: RUN := Screenshot
screenshot: build
	$(call on-cluster,e2e)

test-chaos: build
	$(call on-cluster,e2e/chaos)

SEED ?= 1
CLI_FAULTS ?= 60
SERVER_FAULTS ?= 140
PROJECT_FAULTS ?= 50
chaos: build
	$(call on-cluster,e2e/chaos,-test.v -seed $(SEED) -cli-faults $(CLI_FAULTS) -server-faults $(SERVER_FAULTS) -project-faults $(PROJECT_FAULTS))

LOOP_ROUNDS ?= 50
daily-loop: RUN := DailyLoop
daily-loop: build
	$(call on-cluster,e2e,-test.v -seed $(SEED) -rounds $(LOOP_ROUNDS))

ROUNDS ?= 5
bench: build
	hack/build-released
	$(call on-cluster,e2e/bench,-test.bench . -test.benchtime 1x -rounds $(ROUNDS) $(if $(ONLY),-only $(ONLY)) $(if $(ONCE),-once $(ONCE)))

lint:
	hack/with-tools hack/lint

generate:
	hack/generate
