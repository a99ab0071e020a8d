package compose

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tsbup/tsbup/internal/template"
	"github.com/tsbup/tsbup/internal/template/compose/podinit"
)

func TestDollarsStayTextAndOutOfTheTemplate(t *testing.T) {
	app := translateText(t, `
services:
  app:
    image: app
    entrypoint: [sh, -c]
    command: ['echo $$(HOME) $${ENV_A} $$$$ hunter2', '']
    environment: {A: '$$(B) $${COMMAND_0} hunter2', "Odd:Key": x}
    healthcheck: {test: 'test $$(cat f) = hunter2'}
    secrets: [key]
secrets:
  key: {file: key.txt}
-- key.txt --
hunter2
`, nil)["app"]
	expect(t, "arguments, which the kubelet halves", app.main.Args, []string{"echo $$(HOME) $${ENV_A} $$$$ hunter2", ""})
	expect(t, "check", app.main.ReadinessProbe.Exec.Command, []string{"/bin/sh", "-c", "test $$(cat f) = hunter2"})
	expect(t, "variable", app.secret("app-environment")["A"], "$(B) ${COMMAND_0} hunter2")
	expect(t, "odd variable", app.secret("app-environment")[app.main.Env[1].ValueFrom.SecretKeyRef.Key], "x")
	expect(t, "service links", *app.pod.Spec.EnableServiceLinks, false)
	if text, _ := json.Marshal(app.Template); strings.Contains(string(text), "hunter2") || len(app.names("ConfigMap")) > 0 {
		t.Errorf("anyone can read the secret: %s", text)
	}
}

func TestEntrypointAndCommandMeanWhatTheyDoToTheEngine(t *testing.T) {
	all := translateText(t, `
services:
  words: {image: i, command: 'serve "a b"'}
  cleared: {image: i, entrypoint: "", command: [run]}
  bare: {image: i, entrypoint: []}
`, map[string]Image{"i": {Entrypoint: []string{"wrap"}, Cmd: []string{"default"}}})
	for name, want := range map[string][2][]string{"words": {nil, {"serve", "a b"}}, "cleared": {{"run"}, nil}, "bare": {{"default"}, nil}} {
		expect(t, name, [2][]string{all[name].main.Command, all[name].main.Args}, want)
	}
}

func TestUsersAreLookedUpInTheImage(t *testing.T) {
	all := translateText(t, `
services:
  name: {image: i, user: "postgres:staff"}
  ids: {image: i, user: "1000:2000"}
  unknown: {image: i, user: nobody}
`, map[string]Image{"i": {Passwd: "root:x:0:0::/:/bin/sh\npostgres:x:70:71::/:/bin/sh\n", Group: "staff:x:50:\n"}})
	for name, want := range map[string][2]int64{"name": {70, 50}, "ids": {1000, 2000}} {
		context := all[name].main.SecurityContext
		expect(t, name, [2]int64{*context.RunAsUser, *context.RunAsGroup}, want)
	}
	expect(t, "problems", texts(all["unknown"].Problems), []string{"compose.yaml:4: service unknown: user"})
}

func TestOnlyAServerIsStartedAgainWhenItEnds(t *testing.T) {
	all := translateText(t, `
services:
  db: {image: postgres, command: postgres -c fsync=off}
  migrate: {image: app, command: migrate, ports: [80], restart: "on-failure:2", depends_on: {db: {condition: service_healthy}}}
  app: {image: app, depends_on: {migrate: {condition: service_completed_successfully}, worker: {condition: service_started}}}
  worker: {image: app, command: work}
  always: {image: app, command: work, restart: always}
  client: {image: postgres, command: psql -U postgres -f seed.sql}
`, map[string]Image{"app": {Ports: []string{"80/tcp"}}, "postgres": {Ports: []string{"5432/tcp"}, Volumes: []string{"/var/lib/postgresql/data"}}})
	for name, want := range map[string]string{"db": "StatefulSet", "migrate": "Job", "app": "Deployment", "worker": "Job", "always": "Deployment", "client": "Job"} {
		expect(t, name, all[name].kind, want)
	}
	job := func(name string) *unstructured.Unstructured { return all[name].objects[len(all[name].objects)-1] }
	expect(t, "retries", job("migrate").Object["spec"].(map[string]any)["backoffLimit"], any(int64(2)))
	expect(t, "who may keep running", []int{len(job("migrate").GetAnnotations()), len(job("worker").GetAnnotations())}, []int{0, 1})
	expect(t, "dependencies", all["app"].DependsOn, []Dependency{{Name: "migrate", Ready: true}, {Name: "worker"}})
}

func TestHealthChecksComeFromTheServiceAndItsImage(t *testing.T) {
	all := translateText(t, `
services:
  image: {image: i, healthcheck: {retries: 5}}
  disabled: {image: i, healthcheck: {disable: true}}
  db: {image: postgres, healthcheck: {test: [CMD, pg_isready], interval: 10s}}
`, map[string]Image{"i": {Ports: []string{"80/tcp"}, Healthcheck: Healthcheck{Test: []string{"CMD", "check"}, Interval: time.Minute, Timeout: 1500 * time.Millisecond}}})
	probe := all["image"].main.ReadinessProbe
	expect(t, "probe", []any{probe.Exec.Command, probe.PeriodSeconds, probe.TimeoutSeconds, probe.FailureThreshold}, []any{[]string{"check"}, int32(60), int32(2), int32(5)})
	expect(t, "period at the start", all["image"].main.StartupProbe.PeriodSeconds, 2)
	expect(t, "disabled", all["disabled"].main.ReadinessProbe, nil)
	expect(t, "a database's port comes first", all["db"].main.StartupProbe.TCPSocket.Port.IntVal, 5432)
	expect(t, "liveness", all["db"].main.LivenessProbe, nil)
}

func TestEveryNameLeadsToTheService(t *testing.T) {
	all := translateText(t, `
services:
  My_DB:
    image: postgres
    container_name: shop-db
    networks: {default: {aliases: [database, db.local]}}
  Web: {image: web, links: ["My_DB:legacy"]}
  my-db: {image: other}
`, nil)
	db, web := all["My_DB"], all["Web"]
	expect(t, "Services", db.names("Service"), []string{db.Name + "-address", db.Name, "database", "shop-db", "legacy"})
	expect(t, "instances", []string{web.Name, all["my-db"].Name, db.Name[:6]}, []string{"web", "my-db", "my-db-"})
	expect(t, "notes", texts(db.Notes), []string{"compose.yaml:2: service My_DB", "compose.yaml:5: service My_DB: networks"})
	var hosts []string
	for _, host := range plans(t, web)[0].Hosts {
		hosts = append(hosts, host.Name+" "+host.Address)
	}
	expect(t, "hosts", hosts, []string{"my_db " + db.Name + "-address", "db.local " + db.Name + "-address"})

	own := web.objects[slices.IndexFunc(web.objects, func(o *unstructured.Unstructured) bool { return o.GetName() == "web" })].Object["spec"].(map[string]any)
	expect(t, "any port, at any time", []any{own["clusterIP"], own["publishNotReadyAddresses"]}, []any{"None", true})
}

func TestAClassTakesNoNameOrTraitOfAStarter(t *testing.T) {
	redis := translateText(t, "services: {redis: {image: redis}}", nil)["redis"]
	expect(t, "class", []string{redis.Template.Name, redis.Template.Annotations["tags"]}, []string{"compose.dev.redis", "compose"})
	if name := ClassName(strings.Repeat("n", 63), "db"); len(name) > 63 {
		t.Errorf("%s is too long for a class", name)
	}
}

func TestWhatCannotBeTheSameIsSaid(t *testing.T) {
	all := translateText(t, `
services:
  host:
    image: i
    network_mode: host
    devices: [/dev/kvm]
    volumes:
      - ./a:/a:ro
      - /var/run/docker.sock:/var/run/docker.sock
      - /dev/snd:/dev/snd
  odd:
    image: i
    cpuset: "0"
    deploy:
      placement: {constraints: [a]}
      resources: {limits: {memory: 1G, cpus: "0.5", pids: 10}, reservations: {cpus: "64"}}
    sysctls: {net.core.somaxconn: 1024}
    secrets: [gone]
    volumes: ["${MEDIA}:/media"]
secrets:
  gone: {file: gone.txt}
`, nil)
	expect(t, "problems", texts(all["host"].Problems), []string{
		"compose.yaml:5: service host: devices", "compose.yaml:8: service host: volumes", "compose.yaml:9: service host: volumes", "compose.yaml:4: service host: network_mode",
	})
	odd := all["odd"]
	expect(t, "notes", texts(odd.Problems, odd.Notes), []string{
		"compose.yaml:12: service odd: cpuset", "compose.yaml:14: service odd: deploy.placement",
		"compose.yaml:15: service odd: deploy.resources.limits.pids", "compose.yaml:15: service odd: deploy.resources.reservations.cpus",
		"compose.yaml:16: service odd: sysctls",
	})
	expect(t, "missing", texts(odd.Missing), []string{"compose.yaml:18: service odd: volumes", "compose.yaml:17: service odd: secrets"})
	limits, requests := odd.main.Resources.Limits, odd.main.Resources.Requests
	expect(t, "limits", []string{limits.Memory().String(), limits.Cpu().String(), requests.Memory().String(), requests.Cpu().String()}, []string{"1Gi", "500m", "0", "0"})
	expect(t, "requests, which would default to the limits", len(requests), 2)
}

func TestWhatTheClusterWouldRejectIsRefusedWithItsLine(t *testing.T) {
	enter(t, "services:\n  a: {image: i, dns: dnsmasq}\n  kubernetes: {image: i}")
	all := load(t, Source{}).Translate(Options{Namespace: "default", InitImage: "tsbup"})
	expect(t, "problems", texts(all[0].Problems, all[1].Problems), []string{"compose.yaml:2: service a: dns", "compose.yaml:3: service kubernetes"})
}

func TestWellKnownImagesHaveALoginInTheirBinding(t *testing.T) {
	all := translateText(t, `
services:
  pg: {image: "postgis/postgis:17-3.5", environment: {POSTGRES_USER: u, POSTGRES_PASSWORD_FILE: /run/secrets/pw}, secrets: [pw]}
  built: {build: ., environment: {POSTGRES_PASSWORD: p, PGPORT: 5433}}
  mysql: {image: "mysql:9", environment: {MYSQL_ROOT_PASSWORD: r, MYSQL_DATABASE: d}}
  maria: {image: mariadb, command: --port=3307, environment: {MARIADB_ROOT_PASSWORD: r, MYSQL_USER: u, MYSQL_PASSWORD: p}}
  open: {image: "redis:alpine", environment: {REDIS_PASSWORD: unused}}
  redis: {image: redis, command: [sh, -c, 'redis-server --requirepass "$$PW"'], environment: {PW: "a b"}}
  valkey: {image: valkey/valkey, command: valkey-server --requirepass p --port 7000}
  bitnami: {image: bitnami/redis, environment: {REDIS_PASSWORD: p}}
  mongo: {image: mongo, environment: {MONGO_INITDB_ROOT_USERNAME: u, MONGO_INITDB_ROOT_PASSWORD: p}}
  rabbit: {image: "rabbitmq:4-management", ports: [15672, 5672]}
  other: {image: prometheuscommunity/postgres-exporter, ports: ["1:9187"]}
secrets:
  pw: {file: pw.txt}
-- pw.txt --
p@ss/{x}
`, map[string]Image{"shop-built": {Env: []string{"PG_MAJOR=17"}, Cmd: []string{"postgres"}}})
	got := map[string]string{}
	for name, service := range all {
		got[name] = binding(t, service)["uri"]
	}
	expect(t, "URIs", got, map[string]string{
		"pg":      "postgresql://u:p%40ss%2F%7Bx%7D@pg.dev.svc:5432/u?sslmode=disable",
		"built":   "postgresql://postgres:p@built.dev.svc:5433/postgres?sslmode=disable",
		"mysql":   "mysql://root:r@mysql.dev.svc:3306/d",
		"maria":   "mysql://u:p@maria.dev.svc:3307/",
		"open":    "redis://open.dev.svc:6379/0",
		"redis":   "redis://default:a%20b@redis.dev.svc:6379/0",
		"valkey":  "redis://default:p@valkey.dev.svc:7000/0",
		"bitnami": "redis://default:p@bitnami.dev.svc:6379/0",
		"mongo":   "mongodb://u:p@mongo.dev.svc:27017/test?authSource=admin&directConnection=true",
		"rabbit":  "amqp://guest:guest@rabbit.dev.svc:5672/%2F",
		"other":   "",
	})
	expect(t, "keys", slices.Sorted(maps.Keys(binding(t, all["pg"]))), []string{"database", "host", "password", "port", "type", "uri", "username"})
	expect(t, "any other", binding(t, all["other"]), map[string]string{"host": "other.dev.svc", "port": "9187"})
}

func TestAServerIsToldFromAClientOnItsImage(t *testing.T) {
	derived := func(entrypoint string, command ...string) Image {
		return Image{Env: []string{"PG_MAJOR=17"}, Entrypoint: []string{entrypoint}, Cmd: command, Ports: []string{"5432/tcp"}}
	}
	all := translateText(t, `
services:
  backup: {image: backup}
  migrate: {build: .}
  client: {image: client}
  extended: {image: extended}
  tuned: {image: extended, command: -c port=5433}
  scripted: {image: postgres, entrypoint: /start.sh, ports: ["1:5432"]}
  shell: {image: postgres, command: [bash, -euc, "mkdir -p /logs && docker-entrypoint.sh postgres"]}
`, map[string]Image{
		"backup": derived("/backup.sh"), "shop-migrate": derived("/migrate.sh"),
		"client": derived("docker-entrypoint.sh", "psql"), "extended": derived("/usr/local/bin/docker-entrypoint.sh", "postgres"),
	})
	awaited := map[string]int32{}
	for name, service := range all {
		if probe := service.main.StartupProbe; probe != nil {
			awaited[name] = probe.TCPSocket.Port.IntVal
		}
	}
	expect(t, "the ports that start waits for", awaited, map[string]int32{"extended": 5432, "tuned": 5433, "scripted": 5432, "shell": 5432})
}

func TestHostGatewayIsThisMachineOrIsWarnedOf(t *testing.T) {
	enter(t, `services: {app: {image: i, extra_hosts: ["host.docker.internal:host-gateway"]}}`)
	project := load(t, Source{})
	expect(t, "wants the address", project.WantsHostAddress(), true)
	app := translateAll(t, project, Options{HostAddress: "192.0.2.1"})["app"]
	expect(t, "hosts", plans(t, app)[0].Hosts, []podinit.Host{{Name: "host.docker.internal", Address: "192.0.2.1"}})
	expect(t, "notes", texts(app.Notes), nil)
	expect(t, "notes without it", texts(translateAll(t, project, Options{})["app"].Notes), []string{"compose.yaml:1: service app: extra_hosts"})
}

// binding returns the credentials of the service's own objects, as an API server would store those.
func binding(t *testing.T, service translated) map[string]string {
	t.Helper()
	objects := service.objects[len(service.Attachments):]
	for _, object := range objects {
		object.SetNamespace("dev")
		plain, _, _ := unstructured.NestedStringMap(object.Object, "stringData")
		for key, value := range plain {
			_ = unstructured.SetNestedField(object.Object, base64.StdEncoding.EncodeToString([]byte(value)), "data", key)
		}
	}
	credentials, err := template.Credentials(objects)
	if err != nil {
		t.Fatal(err)
	}
	return credentials
}

func TestAChangeReachesOnlyTheServicesThatItConcerns(t *testing.T) {
	enter(t, `
services:
  db: {image: postgres, environment: {POSTGRES_PASSWORD: "${PASSWORD:-a}"}, volumes: ["./init.sql:/init.sql:ro"]}
  migrate: {image: tool, command: migrate, depends_on: [db]}
  app: {image: app, ports: [80], depends_on: {db: {condition: service_started}, migrate: {condition: service_completed_successfully}}}
  proxy: {image: nginx, ports: [80], depends_on: [app]}
-- init.sql --
SELECT 1;
`)
	before := translateAll(t, load(t, Source{}), Options{})
	changed := func(source Source, options Options) (names []string) {
		after := translateAll(t, load(t, source), options)
		for _, name := range slices.Sorted(maps.Keys(after)) {
			if after[name].digest() != before[name].digest() {
				names = append(names, name)
			}
		}
		return names
	}
	expect(t, "nothing", changed(Source{}, Options{}), nil)
	expect(t, "a variable", changed(Source{Environ: []string{"PASSWORD=b"}}, Options{}), []string{"db", "migrate"})
	expect(t, "an image", changed(Source{}, Options{Images: map[string]Image{"app": {ID: "new"}}}), []string{"app", "proxy"})
	expect(t, "a new database", changed(Source{}, Options{InstanceIDs: map[string]string{"db": "new"}}), []string{"migrate"})
	write(t, "init.sql", "SELECT 1;\n")
	expect(t, "a file's time", changed(Source{}, Options{}), nil)
	write(t, "init.sql", "SELECT 2;\n")
	expect(t, "a file", changed(Source{}, Options{}), []string{"db", "migrate"})
}
