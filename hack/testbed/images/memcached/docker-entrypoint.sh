#!/bin/sh
# Arguments that begin with a flag are the server's, as in the official image.
case $1 in -*) set -- memcached "$@" ;; esac
exec "$@"
