#!/bin/sh
# Succeeds when the server answers over TCP, even if only to refuse the login.
exec mariadb-admin --protocol tcp --silent ping >/dev/null 2>&1
