version: "2"

run:
  build-tags: [integration, e2e]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    depguard:
      # A package imports only its own level or a later one. Level 1 is cli. A name stands for all that starts with it.
      rules:
        facade:
          files: ["**/internal/**", "!$test"]
          deny:
            - {pkg: github.com/tsbup/tsbup/bootstrap, desc: is for other programs}
        testing:
          files: ["**/{apis,bootstrap,cmd,internal}/**", "!**/internal/testing/**", "!$test"]
          deny:
            - {pkg: github.com/tsbup/tsbup/internal/testing, desc: is for tests}
        level-2:
          files: ["**/internal/console/**", "!$test"]
          deny:
            - {pkg: github.com/tsbup/tsbup/internal/cli, desc: is of an earlier level}
        level-3:
          files: ["**/internal/cluster/**", "!$test"]
          deny:
            - {pkg: github.com/tsbup/tsbup/internal/cli, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/console, desc: is of an earlier level}
        level-4:
          files: ["**/internal/{component,connect,data,project}/**", "!$test"]
          deny:
            - {pkg: github.com/tsbup/tsbup/internal/cli, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/console, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/cluster, desc: is of an earlier level}
        level-5:
          files: ["**/internal/{catalog,ingress,templatebroker}/**", "!$test"]
          deny:
            - {pkg: github.com/tsbup/tsbup/internal/cli, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/console, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/cluster, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/component, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/connect, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/data, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/project, desc: is of an earlier level}
        catalog:
          files: ["**/internal/catalog/**", "!$test"]
          deny:
            - {pkg: github.com/tsbup/tsbup/internal/templatebroker, desc: is reached over OSB}
        templatebroker:
          files: ["**/internal/templatebroker/**", "!$test"]
          deny:
            - {pkg: github.com/tsbup/tsbup/internal/catalog, desc: is reached over its API}
        level-6:
          files: ["**/internal/{config,template}/**", "!$test"]
          deny:
            - {pkg: github.com/tsbup/tsbup/internal/cli, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/console, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/cluster, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/component, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/connect, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/data, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/project, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/catalog, desc: is of an earlier level}
            - {pkg: github.com/tsbup/tsbup/internal/templatebroker, desc: is of an earlier level}
        level-7:
          files: ["**/internal/{kube,osb,steps,yamlfile}/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/tsbup/tsbup/internal, desc: is of an earlier level}
          allow:
            - github.com/tsbup/tsbup/internal/kube
            - github.com/tsbup/tsbup/internal/osb
            - github.com/tsbup/tsbup/internal/steps
            - github.com/tsbup/tsbup/internal/yamlfile
            - github.com/tsbup/tsbup/internal/failure
            - github.com/tsbup/tsbup/internal/interrupt
            - github.com/tsbup/tsbup/internal/redact
            - github.com/tsbup/tsbup/internal/safefile
            - github.com/tsbup/tsbup/internal/shell
            - github.com/tsbup/tsbup/internal/version
        level-8:
          files: ["**/internal/{failure,interrupt,redact,safefile,shell,version}/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/tsbup/tsbup/internal, desc: is of an earlier level}
          allow:
            - github.com/tsbup/tsbup/internal/failure
            - github.com/tsbup/tsbup/internal/interrupt
            - github.com/tsbup/tsbup/internal/redact
            - github.com/tsbup/tsbup/internal/safefile
            - github.com/tsbup/tsbup/internal/shell
            - github.com/tsbup/tsbup/internal/version
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    forbidigo:
      forbid:
        - pattern: ^time\.Sleep$
          msg: wait for a condition, with a context
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/tsbup/tsbup]
