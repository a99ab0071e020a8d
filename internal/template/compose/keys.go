package compose

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"
)

// translatedKeys are the keys of a service that translation reads, with all that is below them.
var translatedKeys = []string{
	"annotations", "attach", "cap_add", "cap_drop", "command", "configs", "container_name", "cpus", "depends_on", "dns", "dns_opt",
	"dns_search", "entrypoint", "env_file", "environment", "expose", "extends", "extra_hosts", "group_add", "healthcheck", "hostname",
	"image", "init", "links", "mem_limit", "network_mode", "ports", "post_start", "pre_stop", "privileged",
	"profiles", "pull_policy", "read_only", "restart", "runtime", "scale", "secrets", "security_opt", "shm_size", "stdin_open",
	"stop_grace_period", "sysctls", "tmpfs", "tty", "user", "volumes", "volumes_from", "working_dir",
	"build.args", "build.additional_contexts", "build.cache_from", "build.context", "build.dockerfile", "build.dockerfile_inline",
	"build.extra_hosts", "build.labels", "build.network", "build.no_cache", "build.pull", "build.secrets", "build.ssh", "build.tags", "build.target",
	"deploy.replicas", "deploy.resources.limits.cpus", "deploy.resources.limits.memory",
	"deploy.restart_policy.condition", "deploy.restart_policy.max_attempts",
	"networks.*.aliases",
}

//go:embed keys.yaml
var keysFile []byte

type untranslatedKey struct {
	Refused bool   `json:"refused"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

var untranslatedKeys = sync.OnceValue(func() (keys map[string]untranslatedKey) {
	if err := yaml.UnmarshalStrict(keysFile, &keys); err != nil {
		panic(err) // The file is part of the program.
	}
	return keys
})

// reviewKeys says what becomes of every key that is not translated, also of one that Compose gains later.
func (t *translator) reviewKeys() {
	var keys map[string]any
	data, _ := json.Marshal(t.service) // The reader's types always encode.
	_ = json.Unmarshal(data, &keys)
	t.reviewMapping("", "", keys)

	if t.service.Build != nil && t.sources[t.service.Build.Context].kind == absent && filepath.IsAbs(t.service.Build.Context) {
		t.miss(at("build"), fmt.Sprintf("there is no folder %s to build", shown(t.service.Build.Context)), "")
	}
	for _, path := range t.absentEnvFiles[t.Source] {
		t.miss(at("env_file", filepath.Base(path)), "there is no "+shown(path), "create it, or give it with required: false")
	}
	if policy := t.service.PullPolicy; policy == "daily" || policy == "weekly" || strings.HasPrefix(policy, "every_") || policy == "never" && t.service.Build == nil {
		t.warn(at("pull_policy"), "the image is pulled if the engine lacks it, and only then", "")
	}
}

func (t *translator) reviewMapping(path, pattern string, keys map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		path, pattern := path+key, pattern+key
		if path == "networks."+key {
			pattern = "networks.*"
		}
		below, isMapping := keys[key].(map[string]any)
		rule, listed := untranslatedKeys()[pattern]
		switch {
		case keys[key] == nil, isMapping && len(below) == 0, slices.Contains(translatedKeys, pattern):
		case rule.Refused:
			t.refuse(at(path), rule.Message, rule.Hint)
		case listed:
			t.warn(at(path), rule.Message, rule.Hint)
		case slices.ContainsFunc(slices.AppendSeq(slices.Clone(translatedKeys), maps.Keys(untranslatedKeys())), func(other string) bool {
			return strings.HasPrefix(other, pattern+".")
		}):
			t.reviewMapping(path+".", pattern+".", below)
		default:
			t.warn(at(path), "left out: a pod has no such setting", "")
		}
	}
}
