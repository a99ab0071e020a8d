# For MariaDB and MySQL. A copy is another database of the same server.
errorLine: ' at line (\d+): '

sql:
  quotes: "'\"`"
  escapes: "'\""
  lineComments: ["--", "#"]
  codeComment: /*!
  lineCommand: ^(\\[^N]|(delimiter|source)\s|(use|connect)\s[^;\n]*(\n|$))
  delimiter: ^delimiter\s+(\S+)
  include: ^(?:source|\\\.)\s+(.*?)[\s;]*$
  rules:
    # A dump's own database is the one that is being loaded.
    - match: ^(use|connect|\\u|\\r)\s*[\s`](?P<database>[^`\s;]+).*
      replace: USE {target}
    - match: ^(/\*!\d+\s+)?(create(\s+or\s+replace)?|drop|alter)\s+(database|schema)\s+(/\*!\d+\s+)?(if\s+(not\s+)?exists\s*)?(\*/\s*)?`?(?P<database>[^`\s*]+).*
      replace: DO 0
    - match: ('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?:--\s|\s#)[^\n]*|/\*[^!].*?\*/)|(\b(?:from|join|into|tables?|view|update|references|exists|trigger|procedure|function|event|sequence|truncate|call|insert|replace|ignore|delayed|low_priority|high_priority|like|using)[\s(]+)`?{database}`?\.
      replace: $1$2
    - match: ('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?:--\s|\s#)[^\n]*|/\*[^!].*?\*/)|([^\w`.])`?{database}`?\.(`?\w+`?\.)
      replace: $1$2$3
    - when: ^(drop|rename|lock|alter\s+table\s+\S+\s+rename)\s
      match: (,\s*|\s(?:to|as|rename|on)\s+)`?{database}`?\.
      replace: $1
    - match: ^((?:/\*!\d+\s+)?create\s[^'"]*?\son\s+)`?{database}`?\.(`?\w+`?\s*(?:\(|for\s))
      replace: $1$2
    # What belongs to the server that it came from.
    - match: ^((?:/\*!\d+\s+)?(?:create|alter)\b[^('"]*?)\bdefiner\s*=\s*\S+@[^\s*]+
      replace: $1
    - match: ^set\s+@@global\.gtid_purged\b.*
      replace: DO 0
    - match: ^create\s+(user|role)\s+(if\s+not\s+exists\s+)?
      replace: 'CREATE $1 IF NOT EXISTS '

scripts:
  common: |
    client=mariadb dumper=mariadb-dump
    command -v $client >/dev/null || client=mysql dumper='mysqldump --set-gtid-purged=OFF'
    user=${BINDING_USERNAME:-${MARIADB_USER:-${MYSQL_USER:-root}}}
    live=${BINDING_DATABASE:-${MARIADB_DATABASE:-$MYSQL_DATABASE}}
    database=${COPY:-$live}
    file=${MARIADB_ROOT_PASSWORD_FILE:-$MYSQL_ROOT_PASSWORD_FILE}
    export MYSQL_PWD="${MARIADB_ROOT_PASSWORD:-${MYSQL_ROOT_PASSWORD:-$(cat "${file:-/dev/null}")}}"
    options='--user=root --default-character-set=utf8mb4 --max-allowed-packet=1G'
    need_database() { [ -n "$live" ] || { echo "the service names no database: set MYSQL_DATABASE" >&2; exit 1; }; }
    sql() { $client $options --batch --raw --skip-column-names "$@"; }
    dump() { $dumper $options --single-transaction --hex-blob --no-tablespaces "$@"; }
    # A name in hexadecimal needs no quoting.
    text() { printf "CONVERT(X'%s' USING utf8mb4)" "$(printf %s "$1" | od -An -v -tx1 | tr -d ' \n')"; }
    quoted() { echo "CONCAT('\`', REPLACE($1, '\`', '\`\`'), '\`')"; }
    # run runs the statements that a query returns.
    run() { statements=$(sql -e "$1"); printf '%s\n' "$statements" | sql; }
    create() {
      need_database
      run "SELECT CONCAT('CREATE DATABASE $COPY COLLATE ', COALESCE(MAX(default_collation_name), @@collation_server), ';') FROM information_schema.schemata WHERE BINARY schema_name = $(text "$live")"
    }
    accounts="FROM mysql.user WHERE BINARY user = $(text "$user") AND user <> 'root'"
    disconnect() {
      sql -e "SELECT CONCAT('KILL ', id, ';') FROM information_schema.processlist WHERE BINARY db = $(text "$1")" | sql --force 2>/dev/null || :
    }

  shell: |
    [ "$user" = root ] || MYSQL_PWD=${BINDING_PASSWORD:-${MARIADB_PASSWORD:-$MYSQL_PASSWORD}}
    exec $client --user="$user" --default-character-set=utf8mb4 ${database:+"--database=$database"} "$@"

  dump: |
    need_database
    dump --routines --events -- "$database"

  load: |
    # The default collation of MySQL 8 is in each of its dumps, and older MariaDB lacks it.
    edit='/^INSERT /!s/(COLLATE[ =]|collation_connection *= *)utf8mb4_0900_ai_ci/\1utf8mb4_unicode_520_ci/g'
    if sql -e 'SET collation_connection = utf8mb4_0900_ai_ci' 2>/dev/null </dev/null; then
      sql --comments "$COPY"
    else
      LC_ALL=C sed -E "$edit" | sql --comments "$COPY"
    fi >/dev/null

  inspect: |
    need_database
    [ -z "$(ls /docker-entrypoint-initdb.d 2>/dev/null)" ] || echo initialized
    sql -e "SELECT 'empty' FROM DUAL WHERE NOT EXISTS (SELECT 1 FROM information_schema.tables WHERE BINARY table_schema = $(text "$live"))
      AND NOT EXISTS (SELECT 1 FROM information_schema.routines WHERE BINARY routine_schema = $(text "$live"))"

  create: create

  clone: |
    create
    { dump --routines --events -- "${FROM:-$live}" || echo "'the dump failed"; } | sql "$COPY"

  open: |
    run "SELECT CONCAT('GRANT ALL ON $COPY.* TO ', QUOTE(user), '@', QUOTE(host), ';') $accounts"
    echo "database=$COPY"

  # One RENAME moves all tables. Views, routines, triggers and events cannot move, and are made again from a file.
  swap: |
    old=${COPY}_old code=$(sql -e 'SELECT @@datadir')$COPY.sql
    staged=$(sql -e "SHOW DATABASES LIKE '$COPY'")
    [ -n "$staged" ] || exit 0
    if [ ! -e "$code" ]; then
      views=$(sql -e "SELECT table_name FROM information_schema.views WHERE table_schema = '$COPY'")
      {
        dump --no-data --no-create-info --skip-triggers --routines "$COPY"
        [ -z "$views" ] || (set -f; IFS='
    '; set -- $views; unset IFS; dump --no-data --skip-triggers -- "$COPY" "$@")
        dump --no-data --no-create-info --triggers --events "$COPY"
      } >"$code.new"
      sql -e "CREATE DATABASE IF NOT EXISTS $old; CREATE TABLE IF NOT EXISTS $old.tsbup_staged (n INT)"
      mv "$code.new" "$code"
    fi
    drops() { echo "SELECT CONCAT('DROP ', $1, ' ', $(quoted $3_schema), '.', $(quoted $4), ';') FROM information_schema.$2 WHERE BINARY $3_schema IN ('$COPY', $(text "$live"));"; }
    disconnect "$live"
    # Its user may have dropped the live database.
    run "SELECT CONCAT('CREATE DATABASE IF NOT EXISTS ', $(quoted "$(text "$live")"), ';'); $(drops "'TRIGGER'" triggers trigger trigger_name) $(drops "'VIEW'" views table table_name)
      $(drops routine_type routines routine routine_name) $(drops "'EVENT'" events event event_name)"
    moves() { echo "SELECT CONCAT($(quoted table_schema), '.', $(quoted table_name), ' TO ', $(quoted "$(text "$2")"), '.', $(quoted table_name), ',')
      FROM information_schema.tables WHERE BINARY table_schema = $(text "$1");"; }
    moved=$(sql -e "SHOW TABLES FROM $old LIKE 'tsbup_moved'")
    if [ -z "$moved" ]; then
      run "SELECT 'RENAME TABLE'; $(moves "$live" "$old") $(moves "$COPY" "$live") SELECT '$old.tsbup_staged TO $old.tsbup_moved;'" &
      rename=$!
      while sleep 0.1 && kill -0 $rename 2>/dev/null; do disconnect "$live"; done
      wait $rename
    fi
    sql "--database=$live" <"$code"
    sql -e "DROP DATABASE $COPY"

  drop: |
    disconnect "$COPY"
    sql -e "SET foreign_key_checks = 0; DROP DATABASE IF EXISTS $COPY; DROP DATABASE IF EXISTS ${COPY}_old"
    run "SELECT CONCAT('REVOKE ALL ON $COPY.* FROM ', QUOTE(user), '@', QUOTE(host), ';') FROM mysql.db WHERE db = '$COPY'"
    code=$(sql -e 'SELECT @@datadir')$COPY.sql
    rm -f "$code" "$code.new"

  list: sql -e "SELECT DISTINCT TRIM(TRAILING '_old' FROM schema_name) FROM information_schema.schemata WHERE BINARY schema_name <> $(text "$live")"
