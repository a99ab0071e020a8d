//go:build integration

package controller_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
)

func TestCorrectedPasswordIsUsedAtOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	secret := f.withPassword("open-sesame", "open-barley")
	f.mentions(f.await(create(f, f.broker), v1beta1.ReasonErrorFetchingCatalog).Message, "401", "wrong password <redacted>")
	setPassword := func(password string) { f.change(secret, func() { secret.Data["password"] = []byte(password) }) }
	setPassword("open-sesame")
	f.await(f.broker, v1beta1.ReasonFetchedCatalog)

	f.fake.Handle(osbtest.Provision, func(r osbtest.Request) osbtest.Reply {
		if _, password, _ := r.BasicAuth(); password != "rotated" {
			return osbtest.Reply{Status: 401}
		}
		return osbtest.Reply{}
	})
	db := create(f, f.instance("db"))
	f.await(db, v1beta1.ReasonProvisionCallFailed)
	setPassword("rotated")
	f.await(db, v1beta1.ReasonProvisionedSuccessfully)
}

func TestOlderBrokerIsReachedOverTLSWithAToken(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	handler := f.fake.Handler()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(osb.HeaderVersion) != "2.12" {
			w.WriteHeader(http.StatusPreconditionFailed)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer server.Close()
	spec := &f.broker.(*v1beta1.ClusterServiceBroker).Spec
	spec.URL, spec.CABundle = server.URL, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	spec.AuthInfo = &v1beta1.ClusterServiceBrokerAuthInfo{Bearer: &v1beta1.ClusterAuthConfig{SecretRef: &v1beta1.ObjectReference{Namespace: f.name, Name: "auth"}}}
	f.await(create(f, f.broker), v1beta1.ReasonErrorGettingAuthCredentials)

	f.secret("auth", map[string]string{"token": "let-me-in\n"})
	f.provision(f.instance("db"))
	f.equal("the credentials", f.last(osbtest.Provision).Header.Get("Authorization"), "Bearer let-me-in")
}

func TestManySilentBrokersHoldUpNobodyElse(t *testing.T) {
	alone(t)(controller.Options{RequestTimeout: time.Hour}, catalog.ControllerConfig)
	// One server plays them all, each restricted to a service of its own.
	const count = 70
	silent := newFixture(t)
	var services []osb.Service
	for i := range count {
		services = append(services, osbtest.Service(fmt.Sprint("service", i)))
	}
	silent.fake.SetServices(services...)
	silent.fake.Always(osbtest.Provision, osbtest.Reply{Hang: true})
	var brokers []v1beta1.Broker
	for _, service := range services {
		broker := v1beta1.NewBroker(silent.name, service.Name)
		broker.BrokerSpec().URL = silent.fake.URL
		broker.BrokerSpec().CatalogRestrictions = &v1beta1.CatalogRestrictions{ServiceClass: []string{"spec.externalName=" + service.Name}}
		brokers = append(brokers, create(silent, broker))
	}
	for _, broker := range brokers {
		silent.await(broker, v1beta1.ReasonFetchedCatalog)
	}
	silent.fake.Always(osbtest.Catalog, osbtest.Reply{Hang: true})
	fetches := silent.count(osbtest.Catalog)
	for _, broker := range brokers {
		for _, suffix := range []string{"-a", "-b"} {
			instance := silent.instance(broker.GetName() + suffix)
			instance.Spec.PlanReference = v1beta1.PlanReference{ServiceClassExternalName: broker.GetName()}
			create(silent, instance)
		}
		silent.change(broker, func() { broker.BrokerSpec().RelistRequests++ })
	}
	silent.awaitCalls(osbtest.Provision, 2*count)
	silent.awaitCalls(osbtest.Catalog, fetches+count)

	f := newFixture(t).register()
	f.provision(f.instance("db"))
}

func TestSilentBrokerHoldsUpNobodyElse(t *testing.T) {
	alone(t)(controller.Options{RequestTimeout: time.Hour}, catalog.ControllerConfig)
	silent, f := newFixture(t).register(), newFixture(t)
	silent.fake.Always(osbtest.Catalog, osbtest.Reply{Hang: true})
	silent.change(silent.broker, func() { silent.broker.BrokerSpec().RelistRequests++ })
	answer := make(chan struct{})
	silent.fake.Handle(osbtest.Provision, func(osbtest.Request) osbtest.Reply {
		select {
		case <-answer:
		case <-t.Context().Done():
		}
		return osbtest.Reply{}
	})

	const moreThanWorkers = 140
	var waiting []*v1beta1.ServiceInstance
	for i := range moreThanWorkers {
		waiting = append(waiting, create(silent, silent.instance(fmt.Sprint("db", i))))
	}
	f.register().provision(f.instance("db"))
	f.bind(f.binding("app"))

	close(answer)
	for _, instance := range waiting {
		silent.await(instance, v1beta1.ReasonProvisionedSuccessfully)
	}
	f.equal("provisions", silent.count(osbtest.Provision), moreThanWorkers)
}
