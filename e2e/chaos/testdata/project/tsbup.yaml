enable: [{{range $name, $on := .Enabled}}{{if $on}}{{$name}}, {{end}}{{end}}]
disable: [{{range $name, $on := .Enabled}}{{if not $on}}{{$name}}, {{end}}{{end}}]
compose: compose.yaml
services:
  db:
    class: postgresql
    parameters: {MEMORY_LIMIT: {{.Memory}}Mi}
    port: {{.DBPort}}
    seed: seed.sql
{{- if .Extra}}
  extra: {class: postgresql, seed: seed.sql}
{{- end}}
