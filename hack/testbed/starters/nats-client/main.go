// Command nats-client prints the last message of a JetStream stream at $IT_URI. Given a message, it stores that first.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func main() {
	ctx := context.Background()
	streams := must(jetstream.New(must(nats.Connect(os.Getenv("IT_URI")))))
	for _, message := range os.Args[1:] {
		must(streams.CreateStream(ctx, jetstream.StreamConfig{Name: "s", Subjects: []string{"v"}}))
		must(streams.Publish(ctx, "v", []byte(message)))
	}
	fmt.Printf("%s\n", must(must(streams.Stream(ctx, "s")).GetLastMsgForSubject(ctx, "v")).Data)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
