# A copy is another database of the same server.
archive: ^PGDMP|^toc\.dat\x00
errorLine: '(?m)^psql:<stdin>:(\d+): '

sql:
  quotes: "'\""
  dollarQuotes: true
  lineComments: ["--"]
  lineCommand: ^\\
  inlineData: ^\\?copy\s.*\bfrom\s+stdin\b
  include: ^\\(?:ir?|include|include_relative)\s+'?(.*?)'?[\s;]*$
  rules:
    # A dump's own database is the one that is being loaded.
    - match: ^\\(c|connect|restrict|unrestrict)\b.*
    - match: ^(create|drop|comment\s+on)\s+database\s.*
    - match: ^(grant|revoke)\s[^;]*\son\s+database\s.*
    - match: ^alter\s+database\s+("[^"]*"|\S+)\s+(owner|rename|with|is_template|allow_connections|connection)\b.*
    - match: ^(alter\s+database|alter\s+role\s+\S+\s+in\s+database)\s+("[^"]*"|\S+)
      replace: $1 {target}
    - match: ^create\s+schema\s+(public|"public")(\s+authorization\s+\S+)?\s*$
      replace: CREATE SCHEMA IF NOT EXISTS public
    - match: ^(create\s+schema\s+(?:if\s+not\s+exists\s+)?(?:"[^"]*"|\w+))\s+authorization\s+(?:"[^"]*"|\w+)
      replace: $1
    - match: ^create\s+extension\s+(if\s+not\s+exists\s+)?
      replace: 'CREATE EXTENSION IF NOT EXISTS '
    # The first is unknown before version 17.
    - match: ^set\s+(transaction_timeout|session\s+authorization)\b.*
    # Roles belong to the server: a dump's may be missing, and a seed's are there from its last load.
    - match: ^(alter\s.*\sowner\s+to\s+("[^"]*"|\w+)\s*$|(grant|revoke|alter\s+default\s+privileges|create\s+(role|user))\s.*)
      replace: DO $$tsbup$$ BEGIN $0; EXCEPTION WHEN undefined_object OR duplicate_object THEN NULL; END $$tsbup$$
    # The live data has the same roles, and the binding's must keep its password and its rights.
    - match: ^drop\s+(role|user)\s+(if\s+exists\s+)?("[^"]*"|\w+)\s*$
    - match: ^alter\s+(?:role|user)\s+("[^"]*"|\w+)\s+(with|(un)?encrypted|password|no\w+|valid|rename)\b.*
      replace: DO $$tsbup$$ BEGIN IF to_regrole($$name$$${1}$$name$$) <> to_regrole(quote_ident(current_user)) THEN $0; END IF; END $$tsbup$$

scripts:
  common: |
    # Debian's psql is a Perl script that looks for this folder.
    PATH=/usr/lib/postgresql/$PG_MAJOR/bin:$PATH
    export PGUSER="${BINDING_USERNAME:-${POSTGRES_USER:-postgres}}" PGPASSWORD="${BINDING_PASSWORD:-$POSTGRES_PASSWORD}"
    export PGPORT="${BINDING_PORT:-${PGPORT:-5432}}"
    live=${BINDING_DATABASE:-${POSTGRES_DB:-$PGUSER}}
    export PGDATABASE="${COPY:-$live}"
    # No database can be renamed or cloned from within.
    outside=postgres
    [ "$live" != postgres ] || outside=template1
    sql() { psql -XqAt -v ON_ERROR_STOP=1 "$@"; }
    admin() { PGOPTIONS='-c client_min_messages=error' sql -d $outside -v "live=$live" -v "copy=$COPY" -v "from=${FROM:-$live}" -v "old=${COPY}_old"; }
    disconnect() { echo "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname IN ($1);"; }
    create() {
      admin <<'END'
    SELECT format('CREATE DATABASE %I TEMPLATE template0 ENCODING %s LC_COLLATE %L LC_CTYPE %L', :'copy', encoding, datcollate, datctype)
      FROM pg_database WHERE datname IN (:'live', 'template0') ORDER BY datname = 'template0' LIMIT 1 \gexec
    END
    }

  shell: |
    command -v less >/dev/null || export PAGER=cat
    exec psql "$@"

  dump: pg_dump --no-owner

  load: |
    if [ -n "$ARCHIVE" ]; then
      pg_restore --no-owner --no-acl --exit-on-error -d "$COPY"
    else
      PGOPTIONS='-c synchronous_commit=off' sql -f - >/dev/null
      sql -c 'SELECT txid_current()' >/dev/null # This commit waits for the disk.
    fi

  inspect: |
    [ -z "$(ls /docker-entrypoint-initdb.d 2>/dev/null)" ] || echo initialized
    exists=$(echo "SELECT 1 FROM pg_database WHERE datname = :'live'" | admin)
    [ -z "$exists" ] || sql <<'END'
    SELECT 'empty' WHERE NOT EXISTS (
      SELECT FROM pg_namespace n WHERE nspname !~ '^pg_|^information_schema$' AND (nspname <> 'public'
        OR EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid)
        OR EXISTS (SELECT FROM pg_proc p WHERE pronamespace = n.oid AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = p.oid AND deptype = 'e'))))
    END

  create: create

  clone: |
    clone='CREATE DATABASE :"copy" TEMPLATE :"from";'
    settings="INSERT INTO pg_db_role_setting SELECT c.oid, setrole, setconfig FROM pg_db_role_setting, pg_database f, pg_database c
      WHERE setdatabase = f.oid AND f.datname = :'from' AND c.datname = :'copy';"
    if [ -n "$FROM" ]; then
      echo "$(disconnect ":'from'") $clone $settings" | admin >/dev/null
      exit
    fi
    # A template may have no connections, and those of the live database are the app's.
    busy=$(echo "SELECT 1 FROM pg_stat_activity WHERE datname = :'live' LIMIT 1" | admin)
    if [ -n "$busy" ] || ! echo "$clone" | admin 2>/dev/null; then
      create
      { PGDATABASE=$live pg_dump || printf '\n\\.\nthe dump failed;\n'; } | sql >/dev/null
    fi
    echo "$settings" | admin

  open: echo "database=$COPY"

  swap: |
    # A rename keeps new connections out, and waits for those that it finds.
    admin >/dev/null <<END &
    SELECT count(*) > 0 AS staged FROM pg_database WHERE datname = :'copy' \gset
    \if :staged
      $(disconnect ":'live', :'copy'")
      BEGIN;
      SELECT format('ALTER DATABASE %I RENAME TO %I', datname, :'old') FROM pg_database WHERE datname = :'live' \gexec
      ALTER DATABASE :"copy" RENAME TO :"live";
      COMMIT;
    \endif
    END
    swap=$!
    turn=0
    while sleep 0.01 && kill -0 $swap 2>/dev/null; do
      # Mostly none has slipped in, and a second client would only hold the first up.
      turn=$((turn + 1))
      [ $((turn % 15)) = 0 ] || continue
      echo "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname IN (:'live', :'copy')
        AND EXISTS (SELECT FROM pg_database WHERE datname = :'copy')" | admin >/dev/null || :
    done
    wait $swap

  drop: |
    admin >/dev/null <<END
    $(disconnect ":'copy', :'old'")
    SELECT format('DROP DATABASE IF EXISTS %I %s', datname, CASE WHEN current_setting('server_version_num')::int >= 130000 THEN '(FORCE)' END)
      FROM pg_database WHERE datname IN (:'copy', :'old') \gexec
    END

  list: echo "SELECT DISTINCT regexp_replace(datname, '_old$', '') FROM pg_database WHERE datname <> :'live'" | admin
