# A copy is a server of its own, on a copy of the volumes, since programs often choose databases that the URI does not name.
archive: ^m\x{2641}
errorLine: '(?m) \((\d+):\d+\)$'

scripts:
  common: |
    client=mongosh
    command -v $client >/dev/null || client=mongo
    database=${BINDING_DATABASE:-test}
    user=${BINDING_USERNAME:-$MONGO_INITDB_ROOT_USERNAME}
    logged_in() {
      program=$1; shift
      [ -z "$user" ] || set -- "--username=$user" "--password=${BINDING_PASSWORD:-$MONGO_INITDB_ROOT_PASSWORD}" --authenticationDatabase=admin "$@"
      $program --host=127.0.0.1 "--port=${BINDING_PORT:-27017}" "$@"
    }
    client() { logged_in $client --quiet "$database" "$@"; }
    # The tools log their progress where they log their errors.
    tool() {
      { log=$(logged_in "$@" 2>&1 >&3); } 3>&1 || { printf '%s\n' "$log" | tail -n 3 | cut -f 2- >&2; exit 1; }
    }

  shell: client "$@"

  dump: tool mongodump --archive

  load: |
    if [ -n "$ARCHIVE" ]; then
      # The users of the server that it came from would replace this one's.
      tool mongorestore --archive --stopOnError '--nsExclude=admin.*' '--nsExclude=config.*'
      exit
    fi
    # The client goes on after an error on its standard input, and not after one in a file.
    dir=$(mktemp -d)
    trap 'rm -r "$dir"' EXIT
    cat >"$dir/seed.js"
    client "$dir/seed.js" >"$dir/output" || { tail -n 5 "$dir/output" >&2; exit 1; }

  inspect: |
    [ -z "$(ls /docker-entrypoint-initdb.d 2>/dev/null)" ] || echo initialized
    client --eval 'print(db.getMongo().getDBNames().some(name => !/^(admin|config|local)$/.test(name)) ? "" : "empty")' </dev/null
