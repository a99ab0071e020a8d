package compose

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/compose-spec/compose-go/v2/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// The engine's defaults for a health check.
const (
	defaultInterval      = 30 * time.Second
	defaultTimeout       = 30 * time.Second
	defaultHealthRetries = 3
)

// promptInterval is how often a check runs, at the least, while a start waits for it.
const promptInterval = 2 * time.Second

// healthcheck returns the service's check laid over its image's, with its test as a command line, or nil.
func (t *translator) healthcheck() *Healthcheck {
	own, image := ptr.Deref(t.service.HealthCheck, types.HealthCheckConfig{}), t.image.Healthcheck
	check := &Healthcheck{
		Test:        own.Test,
		Interval:    cmp.Or(time.Duration(ptr.Deref(own.Interval, 0)), image.Interval, defaultInterval),
		Timeout:     cmp.Or(time.Duration(ptr.Deref(own.Timeout, 0)), image.Timeout, defaultTimeout),
		StartPeriod: cmp.Or(time.Duration(ptr.Deref(own.StartPeriod, 0)), image.StartPeriod),
		Retries:     cmp.Or(int(min(ptr.Deref(own.Retries, 0), math.MaxInt16)), image.Retries, defaultHealthRetries),
	}
	if len(check.Test) == 0 {
		check.Test = image.Test
	}
	switch {
	case own.Disable || len(check.Test) < 2:
		return nil
	case check.Test[0] == "CMD-SHELL":
		check.Test = append([]string{"/bin/sh", "-c"}, check.Test[1:]...)
	default:
		check.Test = check.Test[1:]
	}
	return check
}

// probes make the pod ready when the service is healthy. None restarts it, since Compose does not.
func (t *translator) probes(container *corev1.Container) {
	if t.lifetime() != serving {
		return
	}
	check := t.healthcheck()
	if port := t.listeningPort(check != nil); port != 0 {
		container.StartupProbe = &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(int32(port))}},
			PeriodSeconds: 1, FailureThreshold: math.MaxInt32,
		}
	}
	if check == nil {
		return
	}

	t.HealthyWithin = check.StartPeriod + time.Duration(check.Retries+1)*check.Interval + check.Timeout
	probe := func(interval time.Duration, failures int32) *corev1.Probe {
		return &corev1.Probe{PeriodSeconds: seconds(interval), TimeoutSeconds: seconds(check.Timeout), FailureThreshold: failures}
	}
	prompt := min(check.Interval, promptInterval)
	if container.StartupProbe == nil {
		container.StartupProbe, container.ReadinessProbe = probe(prompt, math.MaxInt32), probe(check.Interval, int32(check.Retries))
	} else {
		container.ReadinessProbe = probe(prompt, int32(time.Duration(check.Retries)*check.Interval/prompt))
	}
	container.ReadinessProbe.Exec = &corev1.ExecAction{Command: t.privateWords("HEALTHCHECK", unexpanded(check.Test...))}
	if container.StartupProbe.TCPSocket == nil {
		container.StartupProbe.Exec = container.ReadinessProbe.Exec
	}
}

// listeningPort returns a port that the service is sure to open, or 0. A database's counts even beside a
// health check, which passes too early if it reaches the server that runs the init scripts, through its socket.
func (t *translator) listeningPort(checked bool) uint32 {
	if t.server != nil || checked {
		return t.serverPort()
	}
	declared := t.declaredPorts()
	if len(declared) > 0 && declared[0].protocol == "tcp" && t.hasDefaultCommand() && slices.Contains(t.image.Ports, declared[0].String()) {
		return declared[0].number
	}
	return 0
}
