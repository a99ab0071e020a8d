.PHONY: test image deploy

test:
	tsbup run --skip manifests -- go test ./...

image:
	CGO_ENABLED=0 GOOS=linux go build -buildvcs=false -o bin/guestbook .
	docker build --quiet --tag guestbook:dev .

deploy: image
	tsbup start
