CREATE TABLE IF NOT EXISTS entries (id serial PRIMARY KEY, name text NOT NULL, message text NOT NULL);
