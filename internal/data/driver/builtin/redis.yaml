# For Redis and Valkey. A copy is an RDB file. While it is in use it has a server of its own,
# in the same container, since a numbered database would not hold against SELECT and FLUSHALL.
archive: ^(REDIS|VALKEY)\d
errorLine: '(?m)^line (\d+): '

scripts:
  common: |
    name=redis
    ! command -v valkey-cli >/dev/null || name=valkey
    password=${BINDING_PASSWORD:-${REDISCLI_AUTH:-$VALKEYCLI_AUTH}}
    unset REDISCLI_AUTH VALKEYCLI_AUTH
    [ -z "$password" ] || export REDISCLI_AUTH="$password"
    die() { echo "$*" >&2; exit 1; }
    # Each of these takes a copy's name, or "" for the live server.
    cli() {
      at=$1; shift
      if [ -n "$at" ]; then $name-cli -s "/dev/shm/$at.sock" "$@"; else $name-cli -p "${BINDING_PORT:-6379}" "$@"; fi
    }
    setting() { cli "$1" config get "$2" | sed -n 2p; }
    ok() { reply=$(cli "$@"); case $reply in OK*) ;; *) die "$reply" ;; esac; }
    has() { cli "$1" info 2>/dev/null | grep -q "^$2"; }
    runs() { cli "$1" ping >/dev/null 2>&1; }
    copies() {
      dir=$(setting '' dir)
      [ -d "$dir" ] || die "the server does not say where its data is: $(cli '' config get dir 2>&1)"
      copies=$dir/tsbup
    }
    # save sets file to one that has all the data.
    save() {
      copies
      file=$copies/$1/dump.rdb
      [ -n "$1" ] || file=$dir/$(setting '' dbfilename)
      if [ -z "$1" ] || runs "$1"; then
        while has "$1" rdb_bgsave_in_progress:1; do sleep 0.05; done
        ok "$1" save
      fi
    }
    start() {
      ! runs "$1" || return 0
      copies
      for attempt in 1 2 3 4 5; do # The port may be taken.
        $name-server --port $((20000 + $(od -An -N2 -tu2 /dev/urandom) % 10000)) --unixsocket "/dev/shm/$1.sock" --dir "$copies/$1" \
          --requirepass "$password" --protected-mode no --save '' --hz 100 --repl-diskless-sync-delay 0 \
          --databases "$(setting '' databases)" </dev/null >"$copies/$1/log" 2>&1 &
        while kill -0 $! 2>/dev/null; do
          ! has "$1" loading:0 || return 0
          sleep 0.01
        done
      done
      die "$(tail -n 4 "$copies/$1/log")"
    }
    stop() { ! runs "$1" || cli "$1" shutdown nosave; }

  shell: cli "$COPY" "$@"

  dump: |
    save "$COPY"
    cat "$file"

  load: |
    if [ -n "$ARCHIVE" ]; then
      start "$COPY"
      ! has "$COPY" 'db[0-9]' || die "an RDB file replaces all keys, so it has to be the first seed"
      stop "$COPY"
      copies
      cat >"$copies/$COPY/dump.rdb"
      start "$COPY"
      exit
    fi
    start "$COPY"
    # The client tells neither the line of an error nor, in its status, that there was one.
    awk '{ sub(/\r$/, "") } !/^[ \t]*(#|$)/ { print "ECHO tsbup-line-" NR; print } END { print "ECHO tsbup-end" }' | cli "$COPY" --no-raw 2>&1 | awk '
      /^"tsbup-line-[0-9]+"$/ { gsub(/[^0-9]/, ""); line = $0; next }
      /^"tsbup-end"$/ { ended = 1 }
      !error && /^( *[0-9]+\) )?\(error\) |^Invalid argument|^Error: |^Could not connect/ { error = $0; at = line }
      END { if (error || !ended) { print "line " (error ? at ": " error : line ": the commands did not run to their end"); exit 1 } }' >&2
    save "$COPY"

  inspect: |
    copies
    has '' 'db[0-9]' || echo empty

  create: |
    copies
    mkdir -p "$copies/$COPY"

  clone: |
    save "$FROM"
    [ -z "$FROM" ] || [ -d "$copies/$FROM" ] || die "copy $FROM is gone"
    mkdir -p "$copies/$COPY"
    [ ! -e "$file" ] || { cp "$file" "$copies/$COPY/dump.rdb" && sync "$copies/$COPY/dump.rdb"; }

  open: |
    start "$COPY"
    echo "port=$(setting "$COPY" port)"

  # A replica replaces its data in one step, and only once it has all of the new.
  swap: |
    copies
    [ -d "$copies/$COPY" ] || exit 0
    start "$COPY"
    trap 'cli "" replicaof no one >/dev/null; cli "" config set masterauth "" >/dev/null' EXIT
    ok '' config set masterauth "$password"
    ok '' replicaof 127.0.0.1 "$(setting "$COPY" port)"
    until has '' master_link_status:up; do
      runs "$COPY" && ! has "$COPY" 'sync_full:[3-9]' || die "the server could not take the new data: is its volume full?"
      sleep 0.01
    done
    ok '' replicaof no one
    while has '' 'aof_rewrite_[a-z_]*:1.$'; do
      has '' aof_rewrite_in_progress:1 || ! has '' aof_last_bgrewrite_status:err || die "the server could not store the new data: is its volume full?"
      sleep 0.01
    done

  drop: |
    copies
    stop "$COPY"
    rm -rf "$copies/$COPY" "/dev/shm/$COPY.sock"

  list: |
    copies
    [ ! -d "$copies" ] || ls "$copies"
