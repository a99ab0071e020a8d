# goreleaser release --snapshot --clean    every archive, in dist/
# ONLY_LINUX=amd64 goreleaser release ...  just that one
version: 2
project_name: tsbup

before:
  hooks:
    - hack/prepare-release v{{ .Version }}

builds:
  - &build
    id: linux-amd64
    main: ./cmd/tsbup
    env: [CGO_ENABLED=0]
    ldflags: ["-s -w -X github.com/tsbup/tsbup/internal/version.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64]
    skip: '{{ eq (envOrDefault "ONLY_LINUX" "") "arm64" }}'
  - <<: *build
    id: linux-arm64
    targets: [linux_arm64]
    skip: '{{ eq (envOrDefault "ONLY_LINUX" "") "amd64" }}'
  # These cannot run in a node themselves, so they carry the Linux builds.
  - <<: *build
    id: desktop
    tags: [embedlinux]
    targets: [darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    skip: '{{ isEnvSet "ONLY_LINUX" }}'

archives:
  # With no version in the name, releases/latest/download/NAME always works.
  - name_template: "{{ .ProjectName }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README*
      - {src: bin/completions/*, dst: completions}

checksum:
  name_template: checksums.txt

snapshot:
  # A later commit must sort higher, or it would be refused as a downgrade.
  version_template: "{{ incpatch .Version }}-0.{{ .CommitTimestamp }}.g{{ .ShortCommit }}"

release:
  github: {owner: tsbup, name: tsbup}
  prerelease: auto
