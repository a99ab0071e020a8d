package cluster

import (
	"cmp"
	"fmt"
	"io"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cluster"
)

// printAccess prints how this machine reaches what is in the cluster.
func printAccess(w io.Writer, status *cluster.Cluster) error {
	if err := printPorts(w, status.Ports); err != nil || len(status.Addresses) == 0 {
		return err
	}
	rows := [][]string{{"NAME", "NAMESPACE", "URL"}}
	for _, a := range status.Addresses {
		rows = append(rows, []string{a.Name, cmp.Or(a.Namespace, a.Component), a.URL})
	}
	fmt.Fprintln(w)
	return output.Table(w, rows)
}

// printPorts prints a table after an empty line, if there are any.
func printPorts(w io.Writer, ports []cluster.Port) error {
	if len(ports) == 0 {
		return nil
	}
	rows := [][]string{{"SERVICE", "NAMESPACE", "PORT", "ADDRESS"}}
	for _, p := range ports {
		address := p.Address
		if p.Message != "" {
			address += " is closed: " + p.Message
		}
		rows = append(rows, []string{cmp.Or(p.Instance, p.Service), p.Namespace, fmt.Sprint(p.ServicePort, "/", p.Protocol), address})
	}
	fmt.Fprintln(w)
	return output.Table(w, rows)
}
