// Command shop is the app of the daily loop's tests. "shop migrate" makes its table. "shop serve"
// answers with its build, its colour and its orders, and only if both of its services let it in.
package main

import (
	"bufio"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	_ "github.com/lib/pq"
)

func main() {
	build, err := os.ReadFile("/build")
	if err != nil || string(build) == "broken" {
		panic("the build of " + os.Getenv("ROLE") + " is broken")
	}
	if lifespan, err := time.ParseDuration(os.Getenv("LIFESPAN")); err == nil {
		time.AfterFunc(lifespan, func() { log.Fatal("the queue is gone") })
	}
	if os.Args[1] == "migrate" {
		if _, err := query(`CREATE TABLE IF NOT EXISTS orders (id serial PRIMARY KEY)`); err != nil {
			log.Fatal(err)
		}
		return
	}
	answer := func(statement string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			orders, err := query(statement)
			if err := errors.Join(err, pingCache()); err != nil {
				fmt.Fprintln(w, err)
				return
			}
			fmt.Fprintln(w, string(build), os.Getenv("COLOUR"), orders)
		}
	}
	http.Handle("/orders", answer(`SELECT id FROM orders ORDER BY id`))
	http.Handle("/order", answer(`INSERT INTO orders SELECT count(*) + 1 FROM orders`))
	log.Fatal(http.ListenAndServe(":8080", nil))
}

func query(statement string) (ids []int, err error) {
	db, err := sql.Open("postgres", os.Getenv("DB_uri"))
	if err != nil {
		return nil, err
	}
	defer db.Close()
	rows, err := db.Query(statement)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id int
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, rows.Err()
}

func pingCache() error {
	address, err := url.Parse(os.Getenv("CACHE_uri"))
	if err != nil {
		return err
	}
	conn, err := net.Dial("tcp", address.Host)
	if err != nil {
		return err
	}
	defer conn.Close()
	password, _ := address.User.Password()
	fmt.Fprintf(conn, "AUTH %s\r\n", password)
	if reply, err := bufio.NewReader(conn).ReadString('\n'); reply != "+OK\r\n" {
		return errors.Join(fmt.Errorf("the cache says %q", reply), err)
	}
	return nil
}
