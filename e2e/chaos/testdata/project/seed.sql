CREATE TABLE rows (n serial, v text);
CREATE TABLE fixtures AS SELECT n, md5(n::text) FROM generate_series(1, 25000) n;
INSERT INTO fixtures SELECT n, md5(n::text) FROM generate_series(25001, 50000) n;
