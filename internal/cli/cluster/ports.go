package cluster

import (
	"cmp"
	"fmt"
	"io"

	"github.com/tsbup/tsbup/internal/cli/output"
	"github.com/tsbup/tsbup/internal/cluster"
)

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
