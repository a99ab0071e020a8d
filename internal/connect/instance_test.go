package connect

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/connect/forward"
)

func TestARequestFindsItsPortAmongSeveral(t *testing.T) {
	port := func(number int32, name string, protocol corev1.Protocol, main bool) servicePort {
		return servicePort{forward.Target{Service: "mq", Port: number}, name, protocol, main}
	}
	served := []servicePort{port(15672, "ui", "TCP", false), port(5672, "amqp", "TCP", true), port(5672, "", "UDP", false)}
	for _, test := range []struct {
		served         []servicePort
		requests, want string
	}{
		{served[:1], "80", "80>15672/TCP"},
		{served, "1234", "1234>5672/TCP"},
		{served, "15672 5672", "15672>15672/TCP 5672>5672/TCP"},
		{served, "auto", "0>15672/TCP 0>5672/TCP 0>5672/UDP"},
		{served, "ui=80 mq:5672=81 5672/udp=82", "80>15672/TCP 81>5672/TCP 82>5672/UDP"},
		{served, "ui=80 amqp=81 15672=90 amqp=none", "90>15672/TCP"},
		{served, "web=80", `it has no port "web", only: 15672 (ui), 5672 (amqp), 5672/udp`},
		{[]servicePort{served[0], served[2]}, "80", "it has several ports: 15672 (ui), 5672/udp"},
		{nil, "auto", "no Service in the cluster is known to be its own"},
	} {
		requests, err := config.Ports(strings.Fields(test.requests)).Parse()
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		resolved, err := resolvePorts(test.served, requests)
		if err != nil {
			got = append(got, err.Error())
		}
		for _, p := range resolved {
			got = append(got, fmt.Sprintf("%d>%d/%s", p.HostPort, p.Port, p.Protocol))
		}
		if got := strings.Join(got, " "); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.requests, got, test.want)
		}
	}
}
