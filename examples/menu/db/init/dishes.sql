CREATE TABLE dishes (name text PRIMARY KEY);
INSERT INTO dishes VALUES ('espresso'), ('toast');
