// Command guestbook is a web app that keeps its entries in PostgreSQL and counts
// its visits in Redis. It knows nothing of tsbup: it reads DATABASE_URL and REDIS_URL.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"os"
	"time"
)

func main() {
	address := flag.String("listen", "localhost:8080", "address to serve on")
	migrating := flag.Bool("migrate", false, "bring the schema up to date, and exit")
	flag.Parse()

	store, err := openStore(os.Getenv("DATABASE_URL"), os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}
	if *migrating {
		if err := migrate(context.Background(), store.db); err != nil {
			log.Fatal(err)
		}
		return
	}
	log.Printf("serving on http://%s", *address)
	server := http.Server{Addr: *address, Handler: newHandler(store), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
