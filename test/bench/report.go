package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A report is the samples of each case, by tool.
type report struct {
	tools          []tool
	machine, sizes string
	rows           []row
}

type row struct {
	benchCase
	samples map[string][]sample
}

func (r *report) add(ctx context.Context, s *stage, samples map[string][]sample) error {
	r.rows = append(r.rows, row{s.benchCase, samples})
	version, err := s.Client.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	r.machine = fmt.Sprintf("Kubernetes %s, %s, %s/%s, %d cores.",
		version.GitVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	if r.sizes != "" || s.kinds[0] != deployment {
		return nil
	}
	last, err := s.fleet.last(ctx)
	if err != nil {
		return err
	}
	live, err := json.Marshal(last)
	r.sizes = fmt.Sprintf(" A Deployment is %.1f KB as JSON, and its manifest %.1f KB.",
		float64(len(live))/1000, float64(len(s.fleet.manifest(s.size-1)))/1000)
	return err
}

// A table shows one figure for the cases that have it.
type table struct {
	title     string
	has       func(benchCase) bool
	figure    func(benchCase, []sample) string
	withRatio bool
}

func isWholeWait(c benchCase) bool { return c.situation != podsChanging }

var tables = []table{
	{title: "Time", has: isWholeWait, withRatio: true, figure: func(_ benchCase, samples []sample) string {
		return duration(median(samples, sample.elapsed))
	}},
	{title: "Peak memory", has: isWholeWait, figure: func(_ benchCase, samples []sample) string {
		return fmt.Sprintf("%.0f MB", float64(median(samples, func(s sample) int64 { return s.PeakBytes }))/1e6)
	}},
	{title: "Requests", has: isWholeWait, figure: func(_ benchCase, samples []sample) string {
		return thousands(median(samples, func(s sample) int { return s.requests }))
	}},
	{title: "CPU time", has: isWholeWait, figure: func(_ benchCase, samples []sample) string {
		return duration(median(samples, func(s sample) time.Duration { return s.CPU }))
	}},
	{
		title: "Round trips in sequence",
		has:   func(c benchCase) bool { return c.roundTrip > 0 && c.situation == allReady },
		figure: func(c benchCase, samples []sample) string {
			added := median(samples, func(s sample) time.Duration { return s.elapsed() - s.baseline.elapsed() })
			return fmt.Sprintf("%.1f", added.Seconds()/c.roundTrip.Seconds())
		},
	},
	{
		title: "CPU time for one pod's change",
		has:   func(c benchCase) bool { return c.situation == podsChanging },
		figure: func(c benchCase, samples []sample) string {
			added := median(samples, func(s sample) time.Duration { return s.CPU - s.baseline.CPU })
			return fmt.Sprintf("%.1f ms", 1000*added.Seconds()/float64(c.changes))
		},
	},
}

func (r *report) String() string {
	var out strings.Builder
	out.WriteString(r.machine + r.sizes + "\n")
	for _, t := range tables {
		rows := slices.DeleteFunc(slices.Clone(r.rows), func(row row) bool { return !t.has(row.benchCase) })
		if len(rows) > 0 {
			t.write(&out, rows, r.tools)
		}
	}
	return out.String()
}

func (t table) write(out *strings.Builder, rows []row, tools []tool) {
	tools = slices.DeleteFunc(slices.Clone(tools), func(tool tool) bool {
		return !slices.ContainsFunc(rows, func(row row) bool { return row.fits(tool) })
	})
	line := func(cells []string) { fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | ")) }
	header := []string{"Case"}
	for _, tool := range tools {
		header = append(header, tool.title)
	}
	if t.withRatio {
		header = append(header, "Fastest peer ÷ kwait")
	}
	fmt.Fprintf(out, "\n### %s\n\n", t.title)
	line(header)
	out.WriteString("|---|" + strings.Repeat("--:|", len(header)-1) + "\n")
	for _, row := range rows {
		cells := []string{row.title}
		for _, tool := range tools {
			switch samples := row.samples[tool.name]; {
			case len(samples) == 0:
				cells = append(cells, "")
			case wasCut(samples):
				cells = append(cells, "over "+t.figure(row.benchCase, samples))
			default:
				cells = append(cells, t.figure(row.benchCase, samples))
			}
		}
		if t.withRatio {
			cells = append(cells, row.ratio())
		}
		line(cells)
	}
}

// ratio is empty for a rollout, whose time is that of the cluster.
func (r row) ratio() string {
	var peers []time.Duration
	for name, samples := range r.samples {
		if name != subject && name != floor && !wasCut(samples) {
			peers = append(peers, median(samples, sample.elapsed))
		}
	}
	own := r.samples[subject]
	if len(peers) == 0 || len(own) == 0 || wasCut(own) || r.situation == rollingOut {
		return ""
	}
	return fmt.Sprintf("%.1f", slices.Min(peers).Seconds()/median(own, sample.elapsed).Seconds())
}

func wasCut(samples []sample) bool {
	return slices.ContainsFunc(samples, func(s sample) bool { return s.Cut })
}

func median[T cmp.Ordered](samples []sample, figure func(sample) T) T {
	figures := make([]T, len(samples))
	for i, s := range samples {
		figures[i] = figure(s)
	}
	slices.Sort(figures)
	return figures[len(figures)/2]
}

func duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Round(time.Millisecond).Milliseconds())
	case d < 10*time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	default:
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
}

func thousands(n int) string { return message.NewPrinter(language.English).Sprint(n) }
