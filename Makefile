# Long enough to fetch Flink and Hadoop into an empty cache first.
TEST_TIMEOUT ?= 60m
FUZZ_TIME ?= 10s

.PHONY: test test-ci test-all witnesses lint dist bench soak fuzz

# One package at a time, so that no two start clusters side by side.
# Go cannot see what the built command depends on, so results of e2e are never cached.
test:
	go build ./...
	go test -p 1 -timeout $(TEST_TIMEOUT) $$(go list ./... | grep -v '/e2e$$')
	go test -count=1 -timeout $(TEST_TIMEOUT) ./e2e
	@go run ./scripts/untested

# Also the live tests of --fix, upgrade, --save, held and secrets.
test-ci:
	FLINKLAB_TEST_CI=1 $(MAKE) test

test-all:
	FLINKLAB_TEST_ALL=1 $(MAKE) test TEST_TIMEOUT=6h

witnesses:
	FLINKLAB_TEST_ALL=1 go test -count=1 -timeout 6h ./e2e -run TestTheShippedWitnessesAreLearntAgain -ship

lint:
	golangci-lint run ./...
	go vet ./...
	scripts/lint-java.sh
	git ls-files -z --cached --others --exclude-standard '*.sh' .ci/run | xargs -0 shellcheck
	actionlint

dist:
	scripts/dist.sh

bench:
	go run ./bench

soak:
	scripts/soak.sh

fuzz:
	scripts/fuzz.sh $(FUZZ_TIME)
