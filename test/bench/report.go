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
	tools   []tool
	setting string
	rows    []row
}

type row struct {
	benchCase
	samples map[string][]sample
}

func (r *report) add(ctx context.Context, s *stage, samples map[string][]sample) error {
	r.rows = append(r.rows, row{s.benchCase, samples})
	if r.setting != "" {
		return nil
	}
	version, err := s.Client.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	deployment, err := s.fleet.last(ctx)
	if err != nil {
		return err
	}
	live, err := json.Marshal(deployment)
	r.setting = fmt.Sprintf("Kubernetes %s, %s, %s/%s, %d cores. A Deployment is %.1f KB as JSON, and its manifest %.1f KB.",
		version.GitVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(),
		float64(len(live))/1000, float64(len(s.fleet.manifest(0)))/1000)
	return err
}

func (r *report) String() string {
	var out strings.Builder
	out.WriteString(r.setting + "\n")
	r.table(&out, "Time", true, func(samples []sample) string { return duration(median(samples, sample.elapsed)) })
	r.table(&out, "Peak memory", false, func(samples []sample) string {
		return fmt.Sprintf("%.0f MB", float64(median(samples, func(s sample) int64 { return s.PeakBytes }))/1e6)
	})
	r.table(&out, "Requests", false, func(samples []sample) string {
		return thousands(median(samples, func(s sample) int { return s.requests }))
	})
	r.table(&out, "CPU time", false, func(samples []sample) string {
		return duration(median(samples, func(s sample) time.Duration { return s.CPU }))
	})
	return out.String()
}

func (r *report) table(out *strings.Builder, title string, withRatio bool, figure func([]sample) string) {
	line := func(cells []string) { fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | ")) }
	header := []string{"Deployments"}
	for _, t := range r.tools {
		header = append(header, t.title)
	}
	if withRatio {
		header = append(header, "Fastest peer ÷ kwait")
	}
	fmt.Fprintf(out, "\n### %s\n\n", title)
	line(header)
	out.WriteString("|---|" + strings.Repeat("--:|", len(header)-1) + "\n")
	for _, row := range r.rows {
		cells := []string{row.title()}
		for _, t := range r.tools {
			switch samples := row.samples[t.name]; {
			case len(samples) == 0:
				cells = append(cells, "")
			case wasCut(samples):
				cells = append(cells, "over "+figure(samples))
			default:
				cells = append(cells, figure(samples))
			}
		}
		if withRatio {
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
