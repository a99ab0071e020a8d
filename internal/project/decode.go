package project

import "sigs.k8s.io/yaml"

func decode(_ string, data []byte) (*Environment, error) {
	env := &Environment{}
	return env, yaml.UnmarshalStrict(data, env)
}

func serviceName(class string) string { return class }
