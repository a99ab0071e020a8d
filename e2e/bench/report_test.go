//go:build e2e

package bench

import (
	"fmt"
	"io"
	"slices"
	"syscall"
	"time"
)

// series is one quantity, measured once in each round.
type series struct {
	name, unit string
	values     []float64
}

func (s *series) add(value float64) { s.values = append(s.values, value) }

func (s *series) median() float64 {
	sorted := slices.Sorted(slices.Values(s.values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func (s *series) String() string {
	return fmt.Sprintf("%s %s (%s–%s)", figure(s.median()), s.unit, figure(slices.Min(s.values)), figure(slices.Max(s.values)))
}

func figure(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

func seconds(run func()) float64 {
	began := time.Now()
	run()
	return time.Since(began).Seconds()
}

// coldSeconds is seconds for the start of a cluster, which is not to pay for the unwritten files of the one before.
func coldSeconds(run func()) float64 {
	syscall.Sync()
	return seconds(run)
}

// comparison is a row of the report. A target of zero means none.
type comparison struct {
	ours, peer *series
	target     float64
}

// report prints a Markdown table of the comparisons that were measured.
func report(w io.Writer, comparisons []comparison) {
	fmt.Fprintln(w, "| measure | median (range) | against | median (range) | ratio | target |")
	fmt.Fprintln(w, "|---|---|---|---|---|---|")
	for _, c := range comparisons {
		if len(c.ours.values) == 0 || len(c.peer.values) == 0 {
			continue
		}
		ratio, verdict := c.ours.median()/c.peer.median(), "none"
		if c.ours.median() == c.peer.median() {
			ratio = 1 // Both may be zero.
		}
		if c.target > 0 {
			verdict = fmt.Sprintf("≤ %g, met", c.target)
			if ratio > c.target {
				verdict = fmt.Sprintf("≤ %g, **missed**", c.target)
			}
		}
		fmt.Fprintf(w, "| %s | %s | %s | %s | %.3g | %s |\n", c.ours.name, c.ours, c.peer.name, c.peer, ratio, verdict)
	}
}
