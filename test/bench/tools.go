package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/kwait/kwait/test/bench/usage"
	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/programs"
	"github.com/kwait/kwait/test/proxy"
)

// A tool is a program that is measured. Its name is that of its file.
type tool struct {
	name, title string
	args        func(manifests string, f *fleet) []string
}

const (
	subject = "kwait"
	kubectl = "kubectl"
	floor   = "list"
)

func justManifests(manifests string, _ *fleet) []string { return []string{manifests} }

var tools = []tool{
	{subject, "kwait", func(manifests string, _ *fleet) []string { return []string{"-f", manifests, "--timeout=1h"} }},
	{kubectl, "kubectl wait", func(manifests string, _ *fleet) []string {
		return []string{"wait", "-f", manifests, "--for=condition=Available", "--timeout=1h"}
	}},
	{"watcher", "kstatus watcher", justManifests},
	{"poller", "kstatus poller", justManifests},
	{floor, "raw list", func(_ string, f *fleet) []string { return []string{f.listPath()} }},
}

// A lab is a cluster with the tools installed in its folder.
type lab struct {
	*cluster.Cluster
}

func (l lab) path(name string) string { return filepath.Join(l.Dir(), name) }

func (l lab) install(ctx context.Context, chosen []tool) error {
	checkout, err := programs.Checkout(ctx)
	if err != nil {
		return err
	}
	build := exec.CommandContext(ctx, "go", "build", "-o", l.Dir(), "./meter")
	build.Dir, build.Stderr = filepath.Join(checkout, "test", "bench"), os.Stderr
	for _, t := range chosen {
		var path string
		switch t.name {
		case subject:
			path, err = programs.Kwait(ctx, l.Dir())
		case kubectl:
			path, err = programs.Path(ctx, t.name)
		default:
			build.Args = append(build.Args, "./peers/"+t.name)
			continue
		}
		if err == nil && path != l.path(t.name) {
			err = os.Symlink(path, l.path(t.name))
		}
		if err != nil {
			return err
		}
	}
	if err := build.Run(); err != nil {
		return fmt.Errorf("building the peers: %w", err)
	}
	return cluster.WriteKubeconfig(l.path("measured"), l.MeasuredConfig(), "")
}

// A sample is one run of one tool.
type sample struct {
	usage.Usage
	requests int
	// baseline is the same run without what the case is about: the distance, or the changes.
	baseline *sample
}

func (s sample) elapsed() time.Duration { return s.End.Sub(s.Start) }

// run measures a tool, which must succeed or reach the limit.
func (l lab) run(ctx context.Context, kubeconfig, name string, args []string, limit time.Duration) (sample, error) {
	before, err := l.Requests(cluster.MeasuredUser)
	if err != nil {
		return sample{}, err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, l.path("meter"), append([]string{limit.String(), l.path(name)}, args...)...)
	cmd.Env, cmd.Stderr, cmd.WaitDelay = []string{"HOME=" + l.Dir(), "KUBECONFIG=" + kubeconfig}, &stderr, time.Second
	l.Adopt(cmd)
	report, err := cmd.Output()
	if err != nil {
		return sample{}, fmt.Errorf("%w\n%s", err, &stderr)
	}
	after, err := l.Requests(cluster.MeasuredUser)
	if err != nil {
		return sample{}, err
	}
	s := sample{requests: len(after) - len(before)}
	err = json.Unmarshal(report, &s.Usage)
	return s, err
}

// runThroughProxy is run, at a distance from the server.
func (l lab) runThroughProxy(
	ctx context.Context, roundTrip time.Duration, name string, args []string, limit time.Duration,
) (sample, error) {
	p, err := proxy.Start(l.Config())
	if err != nil {
		return sample{}, err
	}
	defer p.Close()
	p.SetRoundTrip(roundTrip)
	if err := cluster.WriteKubeconfig(l.path("proxied"), p.Config(l.MeasuredConfig()), ""); err != nil {
		return sample{}, err
	}
	return l.run(ctx, l.path("proxied"), name, args, limit)
}
