package main

import (
	"context"
	"database/sql"
	"errors"

	"github.com/gomodule/redigo/redis"
	"github.com/lib/pq"
)

type entry struct {
	Name, Message string
}

type store struct {
	db    *sql.DB
	cache *redis.Pool
}

func openStore(databaseURL, redisURL string) (*store, error) {
	if databaseURL == "" || redisURL == "" {
		return nil, errors.New("DATABASE_URL and REDIS_URL must be set: run this under tsbup exec or tsbup run")
	}
	connector, err := pq.NewConnector(databaseURL)
	if err != nil {
		return nil, err
	}
	s := &store{
		db: sql.OpenDB(connector),
		cache: &redis.Pool{
			MaxIdle:     4,
			DialContext: func(ctx context.Context) (redis.Conn, error) { return redis.DialURLContext(ctx, redisURL) },
		},
	}
	return s, nil
}

func (s *store) close() error { return errors.Join(s.db.Close(), s.cache.Close()) }

func (s *store) sign(ctx context.Context, e entry) error {
	_, err := s.db.ExecContext(ctx, `INSERT INTO entries (name, message) VALUES ($1, $2)`, e.Name, e.Message)
	return err
}

// latest returns the newest entries first.
func (s *store) latest(ctx context.Context) ([]entry, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT name, message FROM entries ORDER BY id DESC LIMIT 20`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var entries []entry
	for rows.Next() {
		var e entry
		if err := rows.Scan(&e.Name, &e.Message); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, rows.Err()
}

// visit counts one more visit, and returns the total.
func (s *store) visit(ctx context.Context) (int, error) {
	conn, err := s.cache.GetContext(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	return redis.Int(redis.DoContext(conn, ctx, "INCR", "visits"))
}
