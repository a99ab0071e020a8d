// Package compat has only tests. They hold tsbup to what earlier versions
// promised: the objects that they stored, the files that they read, the JSON
// that they printed, and their commands, flags and Go API.
//
// "go test ./internal/compat -update" records what is new. It never records a
// loss: to break a promise, delete it from testdata by hand.
package compat
